#include "python/frames.hpp"

#include <nanobind/stl/vector.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "core/frame_rules.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner::python {
namespace {

constexpr std::size_t max_channels = 4;

constexpr std::array<std::pair<int, nb::dlpack::dtype>, 4> sample_types{
    {{CV_8U, nb::dtype<std::uint8_t>()},
     {CV_16U, nb::dtype<std::uint16_t>()},
     {CV_32F, nb::dtype<float>()},
     {CV_64F, nb::dtype<double>()}}};

int depth_of(const Array& array) {
  for (const auto& [depth, dtype] : sample_types) {
    if (array.dtype() == dtype) return depth;
  }
  throw nb::type_error(
      "the samples must be uint8, uint16, float32 or float64; convert the array to float32");
}

nb::dlpack::dtype dtype_of(int type) {
  return std::find_if(sample_types.begin(), sample_types.end(),
                      [&](const auto& each) { return each.first == CV_MAT_DEPTH(type); })
      ->second;
}

/// An array's strides, in bytes. They may be negative.
struct Steps {
  std::ptrdiff_t row;
  std::ptrdiff_t column;
  std::ptrdiff_t channel;
};

/// Copies by tiles, so that a transposed array stays in the cache too.
template <class Sample>
void gather_samples(const std::byte* start, Steps steps, bool swaps, cv::Mat& target) {
  constexpr int tile = 64;
  const int channels = target.channels();
  for (int top = 0; top < target.rows; top += tile) {
    for (int left = 0; left < target.cols; left += tile) {
      const int right = std::min(left + tile, target.cols);
      for (int channel = 0; channel < channels; ++channel) {
        const int source = swaps && channel < 3 ? 2 - channel : channel;
        for (int y = top; y < std::min(top + tile, target.rows); ++y) {
          const std::byte* const from = start + y * steps.row + source * steps.channel;
          Sample* const to = target.ptr<Sample>(y) + channel;
          for (int x = left; x < right; ++x)
            to[x * channels] = *reinterpret_cast<const Sample*>(from + x * steps.column);
        }
      }
    }
  }
}

void gather(const std::byte* start, Steps steps, bool swaps, cv::Mat& target) {
  switch (target.depth()) {
    case CV_8U: return gather_samples<std::uint8_t>(start, steps, swaps, target);
    case CV_16U: return gather_samples<std::uint16_t>(start, steps, swaps, target);
    case CV_32F: return gather_samples<float>(start, steps, swaps, target);
    default: return gather_samples<double>(start, steps, swaps, target);
  }
}

void swap_red_and_blue(const cv::Mat& image, cv::Mat& target) {
  if (image.depth() != CV_64F) {
    cv::cvtColor(image, target, image.channels() == 3 ? cv::COLOR_RGB2BGR : cv::COLOR_RGBA2BGRA);
    return;
  }
  const std::array pairs{0, 2, 1, 1, 2, 0, 3, 3};
  cv::mixChannels(&image, 1, &target, 1, pairs.data(), image.channels());
}

nb::capsule keep_alive(const cv::Mat& pixels) {
  return {new cv::Mat(pixels), [](void* own) noexcept { delete static_cast<cv::Mat*>(own); }};
}

}  // namespace

std::optional<int> device_of(const Array& array) {
  const int kind = array.device_type();
  if (kind == nb::device::cuda::value || kind == nb::device::cuda_managed::value)
    return array.device_id();
  if (kind == nb::device::cpu::value) return {};
  throw nb::type_error("the array must be in the host's memory, or on an NVIDIA GPU");
}

void* stream_at(std::uintptr_t number) {
  return reinterpret_cast<void*>(number);  // NOLINT(performance-no-int-to-ptr)
}

Array allocate_filtered(nb::handle allocate, const Shape& shape, int input_type,
                        int filtered_type) {
  return nb::cast<Array>(allocate(shape, CV_MAT_DEPTH(filtered_type) != CV_MAT_DEPTH(input_type)));
}

Frames::Frames(Array array, bool is_rgb, std::uintptr_t stream)
    : array_(std::move(array)),
      is_rgb_(is_rgb),
      stream_(stream),
      device_(device_of(array_)),
      has_channel_axis_(array_.ndim() > 2 && array_.shape(array_.ndim() - 1) <= max_channels) {
  const int depth = depth_of(array_);
  if (array_.ndim() < 2) throw InputError("an image needs two axes: its rows and its columns");
  if (array_.size() == 0) throw InputError("the array is empty");
  const std::size_t rows = array_.ndim() - (has_channel_axis_ ? 3 : 2);
  batch_.assign(array_.shape_ptr(), array_.shape_ptr() + rows);
  for (const std::size_t length : batch_) count_ *= length;
  const std::int64_t* const lengths = array_.shape_ptr() + rows;
  check_frame_size(lengths[1], lengths[0]);
  size_ = cv::Size(static_cast<int>(lengths[1]), static_cast<int>(lengths[0]));
  type_ = CV_MAKETYPE(depth, has_channel_axis_ ? static_cast<int>(lengths[2]) : 1);
}

Frame Frames::at(std::size_t index, ImageAllocator& allocator) const {
  Frame frame = pixels_at(index, allocator);
  frame.info.bands.present = CV_MAT_CN(type_) == 2;
  return frame;
}

Frame Frames::pixels_at(std::size_t index, ImageAllocator& allocator) const {
  const std::byte* const start = start_of(index);
  if (device_)
    return {.device_image = {
                .data = start, .size = size_, .type = type_, .stream = stream_at(stream_)}};
  const std::size_t rows = batch_.size();
  const std::ptrdiff_t sample = CV_ELEM_SIZE1(type_);
  const std::ptrdiff_t pixel = CV_ELEM_SIZE(type_);
  const Steps steps{step_of(rows), step_of(rows + 1), pixel > sample ? step_of(rows + 2) : sample};
  const bool has_dense_rows =
      steps.channel == sample && steps.column == pixel && steps.row >= pixel * size_.width;
  const cv::Mat view =
      has_dense_rows ? cv::Mat(size_, type_, const_cast<std::byte*>(start), steps.row) : cv::Mat();
  if (has_dense_rows && !must_swap(type_)) return {.image = view};
  cv::Mat image = allocator.allocate(size_, type_);
  if (has_dense_rows) {
    swap_red_and_blue(view, image);
  } else {
    gather(start, steps, must_swap(type_), image);
  }
  return {.image = image};
}

void Frames::copy_back(const cv::Mat& image, cv::Mat& target) const {
  if (must_swap(image.type())) return swap_red_and_blue(image, target);
  image.copyTo(target);
}

Shape Frames::shape_for(int type, cv::Size size) const {
  Shape shape = batch_;
  shape.push_back(size.height);
  shape.push_back(size.width);
  if (has_channel_axis_ && CV_MAT_CN(type) == CV_MAT_CN(type_)) shape.push_back(CV_MAT_CN(type));
  return shape;
}

const std::byte* Frames::start_of(std::size_t index) const {
  const auto* start = static_cast<const std::byte*>(array_.data());
  for (std::size_t axis = batch_.size(); axis-- > 0; index /= batch_[axis])
    start += static_cast<std::ptrdiff_t>(index % batch_[axis]) * step_of(axis);
  return start;
}

std::ptrdiff_t Frames::step_of(std::size_t axis) const {
  return array_.stride(axis) * static_cast<std::ptrdiff_t>(array_.itemsize());
}

cv::Mat volume_of(const Array& array) {
  const int depth = depth_of(array);
  if (array.ndim() != 3 || array.size() == 0)
    throw InputError("a volume needs three axes: its planes, its rows and its columns");
  check_frame_size(array.shape_ptr()[2], array.shape_ptr()[1]);
  const std::vector<int> lengths(array.shape_ptr(), array.shape_ptr() + 3);
  return {lengths, depth, const_cast<void*>(array.data())};
}

nb::object to_numpy(const cv::Mat& pixels, const Shape& shape) {
  return nb::ndarray<nb::numpy>(pixels.data, shape.size(), shape.data(), keep_alive(pixels),
                                nullptr, dtype_of(pixels.type()))
      .cast();
}

}  // namespace fourcorner::python
