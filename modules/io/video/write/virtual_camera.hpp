#pragma once

#include <opencv2/core/types.hpp>
#include <span>
#include <vector>

#include "io/atomic_file.hpp"

namespace fourcorner::io {

/// A V4L2 device that takes frames, such as one of v4l2loopback's. They are YUYV, which every
/// program that opens cameras can read.
class VirtualCamera {
 public:
  VirtualCamera(const std::string& device, const Output& errors);
  ~VirtualCamera();
  VirtualCamera(const VirtualCamera&) = delete;
  VirtualCamera& operator=(const VirtualCamera&) = delete;

  void start(cv::Size size, double frame_rate);
  void write(std::span<const std::uint8_t> frame);

 private:
  void ask(unsigned long request, void* argument) const;
  /// Linux's own drivers take frames only in mapped buffers, and refuse a plain write.
  void map_buffers();

  const Output& errors_;
  int descriptor_;
  std::vector<std::span<std::uint8_t>> buffers_;
  std::size_t written_ = 0;
};

}  // namespace fourcorner::io
