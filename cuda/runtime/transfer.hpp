#pragma once

#include <optional>

#include "algo/image_view.hpp"
#include "cuda/runtime/stream.hpp"

namespace fourcorner::gpu {

/// Copies between images of one size and type, in any direction.
void copy_image(const algo::Image& from, const algo::Image& to, const Stream& stream);
/// Copies within the device's memory, from RGB to BGR or back, with or without alpha.
void swap_red_and_blue(const algo::Image& from, const algo::Image& to, const Stream& stream);

/// Whether kernels can take the image as they take an image of `algo::aligned_layout`.
bool has_aligned_rows(const algo::Image& image);

/// Rows that kernels can read in 16-byte pieces.
struct FetchableRows {
  const std::byte* data;
  std::size_t step;
};

/// Returns nothing for pageable memory, or for rows that are not aligned.
std::optional<FetchableRows> fetchable_rows(const algo::Image& image, int device);

/// A kernel copies the rows that `*from`, in pinned memory, names by then. So one graph serves
/// frames wherever they lie.
void fetch_image(const FetchableRows* from, const algo::Image& to, const Stream& stream);

/// A list in device memory, whose length only the device knows, and its place in pinned memory.
struct ListDownload {
  const void* from = nullptr;
  void* to = nullptr;
  const std::uint32_t* count = nullptr;  ///< If it is null, the list is `capacity` long.
  std::uint32_t capacity = 0;            ///< Items beyond this are not copied.
  std::uint32_t item_bytes = 0;          ///< It must be a multiple of 4.
  bool operator==(const ListDownload&) const = default;
};

struct ListDownloads {
  static constexpr int max_lists = 7;
  ListDownload lists[max_lists];
  int size = 0;

  void add(const ListDownload& list) { lists[size++] = list; }
  bool operator==(const ListDownloads&) const = default;
};

/// A kernel does these copies, because a copy engine would need the lengths on the host first.
void download_lists(const ListDownloads& downloads, const Stream& stream);

}  // namespace fourcorner::gpu
