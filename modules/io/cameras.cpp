#include "io/cameras.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <set>

#include "core/messages.hpp"
#include "io/inputs.hpp"

namespace fourcorner::io {
namespace {

namespace fs = std::filesystem;

struct PixelFormat {
  std::uint32_t fourcc;
  const char* name;
};
/// The entries are in the order of CameraFormat.
constexpr std::array<PixelFormat, 5> pixel_formats{{{0, ""},
                                                    {V4L2_PIX_FMT_MJPEG, "mjpeg"},
                                                    {V4L2_PIX_FMT_YUYV, "yuyv"},
                                                    {V4L2_PIX_FMT_NV12, "nv12"},
                                                    {V4L2_PIX_FMT_GREY, "gray"}}};

std::optional<int> number_of_node(const fs::path& name) {
  int number = 0;
  if (std::sscanf(name.c_str(), "video%4d", &number) != 1) return std::nullopt;
  return number;
}

/// Lists the device's frame rates at one size. A range counts as its fastest rate.
std::vector<double> rates_of(int device, std::uint32_t fourcc, cv::Size size) {
  std::vector<double> rates;
  v4l2_frmivalenum each{};
  each.pixel_format = fourcc;
  each.width = size.width;
  each.height = size.height;
  for (; ioctl(device, VIDIOC_ENUM_FRAMEINTERVALS, &each) == 0; ++each.index) {
    const v4l2_fract time =
        each.type == V4L2_FRMIVAL_TYPE_DISCRETE ? each.discrete : each.stepwise.min;
    if (time.numerator > 0)
      rates.push_back(std::round(100.0 * time.denominator / time.numerator) / 100);
  }
  return rates.empty() ? std::vector{0.0} : rates;
}

/// Lists the device's modes. A range of sizes counts as its largest size.
std::vector<CameraOptions> modes_of(int device) {
  std::vector<CameraOptions> modes;
  for (const PixelFormat& format : pixel_formats) {
    v4l2_frmsizeenum each{};
    each.pixel_format = format.fourcc;
    for (; format.fourcc != 0 && ioctl(device, VIDIOC_ENUM_FRAMESIZES, &each) == 0; ++each.index) {
      const cv::Size size = each.type == V4L2_FRMSIZE_TYPE_DISCRETE
                                ? cv::Size(each.discrete.width, each.discrete.height)
                                : cv::Size(each.stepwise.max_width, each.stepwise.max_height);
      for (const double rate : rates_of(device, format.fourcc, size))
        modes.push_back({size.width, size.height, rate, camera_format_of(format.fourcc)});
    }
  }
  std::stable_sort(modes.begin(), modes.end(), [](const CameraOptions& a, const CameraOptions& b) {
    return std::tie(a.width, a.height, a.rate) > std::tie(b.width, b.height, b.rate);
  });
  return modes;
}

/// Returns nothing for a node that gives no pictures, such as the one for a USB camera's metadata.
std::optional<Camera> ask(int number) {
  const auto attribute = [&](const char* name) {
    std::string value;
    std::ifstream file(fmt::format("/sys/class/video4linux/video{}/{}", number, name));
    std::getline(file, value);
    return value;
  };
  Camera camera{fmt::format("{}{}", camera_prefix, number), attribute("name")};
  const int device =
      open(fmt::format("/dev/video{}", number).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (device < 0) {
    camera.problem = system_error_text();
    // All that can be known then is that a camera's first node is the one for pictures.
    return attribute("index") == "0" ? std::optional(camera) : std::nullopt;
  }
  v4l2_capability abilities{};
  const bool captures =
      ioctl(device, VIDIOC_QUERYCAP, &abilities) == 0 &&
      (abilities.device_caps & (V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_CAPTURE_MPLANE)) != 0;
  if (captures) camera.modes = modes_of(device);
  close(device);
  return captures ? std::optional(camera) : std::nullopt;
}

}  // namespace

std::vector<Camera> list_cameras() {
  std::set<int> numbers;
  std::error_code absent;
  for (const fs::directory_entry& node : fs::directory_iterator("/sys/class/video4linux", absent)) {
    if (const auto number = number_of_node(node.path().filename())) numbers.insert(*number);
  }
  std::vector<Camera> cameras;
  for (const int number : numbers) {
    if (auto camera = ask(number)) cameras.push_back(std::move(*camera));
  }
  return cameras;
}

std::optional<int> camera_at(const std::string& path) {
  std::error_code absent;
  if (!fs::is_character_file(path, absent)) return std::nullopt;
  return number_of_node(fs::canonical(path, absent).filename());
}

std::uint32_t fourcc_of(CameraFormat format) {
  return pixel_formats.at(static_cast<std::size_t>(format)).fourcc;
}

CameraFormat camera_format_of(std::uint32_t fourcc) {
  for (std::size_t i = 0; i < pixel_formats.size(); ++i) {
    if (pixel_formats[i].fourcc == fourcc) return static_cast<CameraFormat>(i);
  }
  return CameraFormat::automatic;
}

std::string describe_mode(const CameraOptions& mode) {
  std::string words;
  if (mode.width > 0) words += fmt::format(" {}x{}", mode.width, mode.height);
  if (mode.format != CameraFormat::automatic)
    words += fmt::format(" {}", pixel_formats.at(static_cast<std::size_t>(mode.format)).name);
  if (mode.rate > 0)
    words += fmt::format("{} {:.4g} frames/s", words.empty() ? "" : " at", mode.rate);
  return words.erase(0, 1);
}

std::string unmet_wishes(const CameraOptions& asked, const CameraOptions& given) {
  const bool has_size =
      asked.width == 0 || (asked.width == given.width && asked.height == given.height);
  const bool has_format = asked.format == CameraFormat::automatic || asked.format == given.format;
  // 29.97 will do for 30.
  const bool has_rate = asked.rate == 0 || std::abs(given.rate / asked.rate - 1) < 0.01;
  if (has_size && has_format && has_rate) return {};
  return fmt::format("the camera was asked for {}, and gives {}", describe_mode(asked),
                     describe_mode(given));
}

}  // namespace fourcorner::io
