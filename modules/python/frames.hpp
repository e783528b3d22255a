#pragma once

// Python's arrays as the engine's frames, and back.

#include <nanobind/ndarray.h>

#include "fourcorner/frame.hpp"

namespace fourcorner::python {

namespace nb = nanobind;

using Array = nb::ndarray<nb::ro>;
using Shape = std::vector<std::size_t>;

/// Returns the number of the array's GPU, or nothing for host memory. Throws for any other place.
std::optional<int> device_of(const Array& array);
/// Python's libraries give a stream as a number.
void* stream_at(std::uintptr_t number);
/// Has the caller make an array on its GPU, for the filtered samples of an input of that type.
Array allocate_filtered(nb::handle allocate, const Shape& shape, int input_type, int filtered_type);

/// The frames of an array. A last axis of up to four behind two others is the channels, and all
/// axes before the rows are a batch. Two channels are bands, without alpha. Only making and
/// destroying it need the GIL.
class Frames {
 public:
  /// An array on a GPU must be dense, and is written by `stream`.
  Frames(Array array, bool is_rgb, std::uintptr_t stream = 0);

  std::size_t count() const { return count_; }
  const Shape& batch() const { return batch_; }
  std::optional<int> device() const { return device_; }

  /// The frame shares the array's pixels if the engine can read them as they lie. On a GPU it
  /// always does, and the engine swaps the colours.
  Frame at(std::size_t index, ImageAllocator& allocator) const;
  /// Puts an image of the engine's into the array's order of colours.
  void copy_back(const cv::Mat& image, cv::Mat& target) const;
  cv::Size size() const { return size_; }
  int type() const { return type_; }
  bool must_swap(int type) const { return is_rgb_ && CV_MAT_CN(type) >= 3; }
  /// Returns the shape of the array that holds an image of that type and size for each frame.
  Shape shape_for(int type, cv::Size size) const;

 private:
  Frame pixels_at(std::size_t index, ImageAllocator& allocator) const;
  const std::byte* start_of(std::size_t index) const;
  std::ptrdiff_t step_of(std::size_t axis) const;

  Array array_;
  bool is_rgb_;
  std::uintptr_t stream_;
  std::optional<int> device_;
  bool has_channel_axis_;
  Shape batch_;
  std::size_t count_ = 1;
  cv::Size size_;
  int type_ = 0;
};

/// Shares the pixels of a dense array of planes, rows and columns.
cv::Mat volume_of(const Array& array);

/// Shares the pixels, which must be dense, and keeps them alive.
nb::object to_numpy(const cv::Mat& pixels, const Shape& shape);

}  // namespace fourcorner::python
