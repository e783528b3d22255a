#pragma once

#include <opencv2/core/types.hpp>
#include <optional>
#include <string>
#include <vector>

#include "fourcorner/options.hpp"

namespace fourcorner::io {

struct Camera {
  std::string input;  ///< As in "camera:0".
  std::string name;
  std::vector<CameraOptions> modes{};  ///< The largest and fastest first.
  std::string problem{};               ///< Why it could not be asked for them.
};

/// The V4L2 devices that give pictures. Asking does not start them.
std::vector<Camera> list_cameras();

/// N, if the path is /dev/videoN or a link to it.
std::optional<int> camera_at(const std::string& path);

/// 0 for `automatic`.
std::uint32_t fourcc_of(CameraFormat format);
/// `automatic` for a format that settings have no name for.
CameraFormat camera_format_of(std::uint32_t fourcc);

/// Such as "1280x720 mjpeg at 30 frames/s". It leaves out what the mode leaves open.
std::string describe_mode(const CameraOptions& mode);
/// A warning if `given` is not what was `asked` for; otherwise "".
std::string unmet_wishes(const CameraOptions& asked, const CameraOptions& given);

}  // namespace fourcorner::io
