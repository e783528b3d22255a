#include <opencv2/imgcodecs.hpp>

#include "io/cameras.hpp"
#include "io/plugins.hpp"
#include "io/video/read/capture_source.hpp"

namespace fourcorner::io {
namespace {

std::unique_ptr<Source> open_camera(int number, const CameraOptions& options) {
  cv::VideoCapture camera(number, cv::CAP_V4L2);
  // The order matters, because the format limits the sizes, and the size limits the rates.
  if (options.format != CameraFormat::automatic)
    camera.set(cv::CAP_PROP_FOURCC, fourcc_of(options.format));
  if (options.width > 0) {
    camera.set(cv::CAP_PROP_FRAME_WIDTH, options.width);
    camera.set(cv::CAP_PROP_FRAME_HEIGHT, options.height);
  }
  if (options.rate > 0) camera.set(cv::CAP_PROP_FPS, options.rate);
  auto source = std::make_unique<CaptureSource>(
      true,
      "cannot open the camera; check that it is plugged in and not in use, and see "
      "`fourcorner devices`",
      camera);
  const CameraOptions given{
      static_cast<int>(camera.get(cv::CAP_PROP_FRAME_WIDTH)),
      static_cast<int>(camera.get(cv::CAP_PROP_FRAME_HEIGHT)), camera.get(cv::CAP_PROP_FPS),
      camera_format_of(static_cast<std::int64_t>(camera.get(cv::CAP_PROP_FOURCC)))};
  if (const std::string unmet = unmet_wishes(options, given); !unmet.empty())
    source->warn({codes::other_mode, unmet});
  // OpenCV before 4.11 turns this one format into RGB.
  if (given.format == CameraFormat::nv12 &&
      std::pair(cv::getVersionMajor(), cv::getVersionMinor()) < std::pair(4, 11))
    source->swap_red_and_blue();
  return source;
}

}  // namespace

extern "C" const OpencvPlugin fourcorner_opencv_plugin{
    [](const std::filesystem::path& path) { return cv::haveImageReader(path); },
    [](const cv::Mat& bytes) { return cv::imdecode(bytes, cv::IMREAD_UNCHANGED); }, open_camera};

}  // namespace fourcorner::io
