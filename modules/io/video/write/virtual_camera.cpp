#include "io/video/write/virtual_camera.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace fourcorner::io {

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

VirtualCamera::~VirtualCamera() { close(descriptor_); }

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
  if (ioctl(descriptor_, VIDIOC_S_FMT, &format) != 0) errors_.fail(system_error_text());
  const v4l2_pix_format& given = format.fmt.pix;
  if (size.width % 2 != 0 || given.width != wanted.width || given.height != wanted.height ||
      given.pixelformat != wanted.pixelformat || given.bytesperline != wanted.bytesperline)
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
}

void VirtualCamera::write(std::span<const std::uint8_t> frame) {
  while (!frame.empty()) {
    const ssize_t written = ::write(descriptor_, frame.data(), frame.size());
    if (written <= 0) errors_.fail(system_error_text());
    frame = frame.subspan(written);
  }
}

}  // namespace fourcorner::io
