#include "io/video/write/virtual_camera.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace fourcorner::io {
namespace {

v4l2_buffer buffer_at(std::size_t index) {
  v4l2_buffer buffer{};
  buffer.type = V4L2_BUF_TYPE_VIDEO_OUTPUT;
  buffer.memory = V4L2_MEMORY_MMAP;
  buffer.index = static_cast<std::uint32_t>(index);
  return buffer;
}

}  // namespace

VirtualCamera::VirtualCamera(const std::string& device, const Output& errors)
    : errors_(errors), descriptor_(open(device.c_str(), O_RDWR | O_CLOEXEC)) {
  if (descriptor_ < 0) errors.fail(system_error_text());
  v4l2_capability about{};
  if (ioctl(descriptor_, VIDIOC_QUERYCAP, &about) == 0 &&
      (about.device_caps & V4L2_CAP_VIDEO_OUTPUT) != 0)
    return;
  close(descriptor_);
  errors.fail(
      "it is no device that takes video, or another program is feeding it; `modprobe v4l2loopback` "
      "makes one");
}

VirtualCamera::~VirtualCamera() {
  for (const std::span<std::uint8_t> buffer : buffers_) munmap(buffer.data(), buffer.size());
  close(descriptor_);
}

void VirtualCamera::ask(unsigned long request, void* argument) const {
  while (ioctl(descriptor_, request, argument) != 0) {
    if (errno != EINTR) errors_.fail(system_error_text());
  }
}

void VirtualCamera::start(cv::Size size, double frame_rate) {
  v4l2_pix_format wanted{};
  wanted.width = size.width;
  wanted.height = size.height;
  wanted.pixelformat = V4L2_PIX_FMT_YUYV;
  wanted.field = V4L2_FIELD_NONE;
  wanted.bytesperline = 2 * wanted.width;
  wanted.sizeimage = wanted.bytesperline * wanted.height;
  wanted.colorspace = V4L2_COLORSPACE_SRGB;
  v4l2_format format{};
  format.type = V4L2_BUF_TYPE_VIDEO_OUTPUT;
  format.fmt.pix = wanted;
  ask(VIDIOC_S_FMT, &format);
  const v4l2_pix_format& given = format.fmt.pix;
  if (size.width % 2 != 0 || given.width != wanted.width || given.height != wanted.height ||
      given.pixelformat != wanted.pixelformat || given.bytesperline != wanted.bytesperline ||
      given.sizeimage < wanted.sizeimage)
    errors_.fail(
        fmt::format("it does not take {}x{} as YUYV, but offers {}x{}; close the programs that "
                    "read it, or make the width even",
                    size.width, size.height, given.width, given.height));
  v4l2_streamparm rate{};
  rate.type = V4L2_BUF_TYPE_VIDEO_OUTPUT;
  rate.parm.output.timeperframe = {1000,
                                   static_cast<std::uint32_t>(std::lround(1000 * frame_rate))};
  // A driver without a rate of its own passes frames on as they come.
  ioctl(descriptor_, VIDIOC_S_PARM, &rate);
  map_buffers();
}

void VirtualCamera::map_buffers() {
  v4l2_requestbuffers request{};
  request.count = 4;
  request.type = V4L2_BUF_TYPE_VIDEO_OUTPUT;
  request.memory = V4L2_MEMORY_MMAP;
  ask(VIDIOC_REQBUFS, &request);
  while (buffers_.size() < request.count) {
    v4l2_buffer buffer = buffer_at(buffers_.size());
    ask(VIDIOC_QUERYBUF, &buffer);
    void* const memory = mmap(nullptr, buffer.length, PROT_READ | PROT_WRITE, MAP_SHARED,
                              descriptor_, buffer.m.offset);
    if (memory == MAP_FAILED) errors_.fail(system_error_text());
    buffers_.emplace_back(static_cast<std::uint8_t*>(memory), buffer.length);
  }
  ask(VIDIOC_STREAMON, &request.type);
}

void VirtualCamera::write(std::span<const std::uint8_t> frame) {
  v4l2_buffer buffer = buffer_at(written_);
  if (written_++ >= buffers_.size()) ask(VIDIOC_DQBUF, &buffer);
  std::ranges::copy(frame, buffers_.at(buffer.index).begin());
  buffer = buffer_at(buffer.index);
  buffer.bytesused = static_cast<std::uint32_t>(frame.size());
  buffer.field = V4L2_FIELD_NONE;
  ask(VIDIOC_QBUF, &buffer);
}

}  // namespace fourcorner::io
