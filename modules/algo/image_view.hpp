#pragma once

// Views of pixels that may be in host or in device memory. They own nothing.

#include <type_traits>

#include "algo/basics.hpp"

namespace fourcorner::algo {

struct ClipCounts;

enum class Depth { u8, u16, f32, f64 };

template <class T>
inline constexpr Depth depth_of = std::is_same_v<T, std::uint8_t>    ? Depth::u8
                                  : std::is_same_v<T, std::uint16_t> ? Depth::u16
                                  : std::is_same_v<T, float>         ? Depth::f32
                                                                     : Depth::f64;

/// Calls `action` with a value of the sample type.
template <class Action>
void with_sample_type(Depth depth, Action action) {
  switch (depth) {
    case Depth::u8: return action(std::uint8_t{});
    case Depth::u16: return action(std::uint16_t{});
    case Depth::f32: return action(float{});
    case Depth::f64: return action(double{});
  }
}

/// One value a pixel. Strides count elements, so it can be one channel of an interleaved image.
template <class T>
struct Plane {
  T* data = nullptr;
  Extent size{};
  std::ptrdiff_t row_stride = 0;
  int pixel_stride = 1;
  ClipCounts* clipped = nullptr;  ///< If it is set, writers count there what they cut off.

  FOURCORNER_HD T* row(int y) const { return data + y * row_stride; }
  FOURCORNER_HD T& operator()(int x, int y) const { return row(y)[x * pixel_stride]; }
};

/// Rows one after another, with nothing between them. Loops over it vectorise.
template <class T>
struct Grid {
  T* data = nullptr;
  Extent size{};

  FOURCORNER_HD T* row(int y) const { return data + std::ptrdiff_t{y} * size.width; }
  FOURCORNER_HD T& operator()(int x, int y) const { return row(y)[x]; }
  /// Treats the array as circular, so any position is valid.
  FOURCORNER_HD T& wrapped(int x, int y) const {
    return (*this)(wrap_index(x, size.width), wrap_index(y, size.height));
  }
};

/// A Plane whose sample type is known only at run time.
struct Channel {
  void* data = nullptr;
  Extent size{};
  std::ptrdiff_t row_stride = 0;
  int pixel_stride = 1;
  Depth depth = Depth::u8;
  ClipCounts* clipped = nullptr;

  template <class T>
  static Channel of(Grid<T> grid) {
    return {grid.data, grid.size, grid.size.width, 1, depth_of<T>};
  }

  template <class T>
  FOURCORNER_HD Plane<T> as() const {
    return {static_cast<T*>(data), size, row_stride, pixel_stride, clipped};
  }

  /// Returns the channel that is `count` further on in an interleaved image.
  FOURCORNER_HD Channel next(int count) const {
    return {static_cast<std::byte*>(data) + (count << static_cast<int>(depth)),
            size,
            row_stride,
            pixel_stride,
            depth,
            clipped};
  }

  Channel rows(int top, int count) const {
    Channel part = *this;
    part.data = static_cast<std::byte*>(data) + (top * row_stride << static_cast<int>(depth));
    part.size.height = count;
    return part;
  }

  /// Calls `action` with the typed Plane.
  template <class Action>
  void visit(Action action) const {
    with_sample_type(depth, [&](auto sample) { action(as<decltype(sample)>()); });
  }
};

/// Interleaved grey, grey with alpha, BGR, BGRA or bands.
struct Image {
  void* data = nullptr;
  Extent size{};
  std::size_t row_bytes = 0;
  int channels = 1;
  Depth depth = Depth::u8;

  int color_channels() const { return channels < 3 ? 1 : 3; }
  bool is_float() const { return depth == Depth::f32 || depth == Depth::f64; }
  std::size_t sample_bytes() const { return std::size_t{1} << static_cast<int>(depth); }
  std::size_t used_row_bytes() const { return sample_bytes() * channels * size.width; }

  Channel channel(int index) const {
    return {static_cast<std::byte*>(data) + index * sample_bytes(), size,
            static_cast<std::ptrdiff_t>(row_bytes / sample_bytes()), channels, depth};
  }
  Image part(int x, int y, Extent part_size) const {
    return {static_cast<std::byte*>(data) + y * row_bytes + x * channels * sample_bytes(),
            part_size, row_bytes, channels, depth};
  }
  /// Returns the even rows for 0, and the odd ones for 1.
  Image field(int index) const {
    return {static_cast<std::byte*>(data) + index * row_bytes,
            {size.width, (size.height + 1 - index) / 2},
            2 * row_bytes,
            channels,
            depth};
  }
};

/// The layout of an image whose rows start on 16 bytes, for vector loads. `data` is left to fill.
inline Image aligned_layout(Extent size, int channels, Depth depth) {
  Image image{nullptr, size, 0, channels, depth};
  image.row_bytes = round_up<std::size_t>(image.used_row_bytes(), 16);
  return image;
}

}  // namespace fourcorner::algo
