#pragma once

#include <opencv2/core/types.hpp>
#include <optional>
#include <string>
#include <vector>

#include "fourcorner/options.hpp"

namespace fourcorner::io {

struct Camera {
  std::string input;  ///< This opens the camera, as "camera:0" does.
  std::string name;
  std::vector<CameraOptions> modes{};  ///< The largest and fastest come first.
  std::string problem{};               ///< This says why the modes could not be listed.
};

/// Lists the V4L2 devices that give pictures, without starting them.
std::vector<Camera> list_cameras();

/// Returns N if the path is /dev/videoN or a link to it.
std::optional<int> camera_at(const std::string& path);

/// Returns 0 for `automatic`.
std::uint32_t fourcc_of(CameraFormat format);
/// Returns `automatic` for a format that settings have no name for.
CameraFormat camera_format_of(std::uint32_t fourcc);

/// Returns text such as "1280x720 mjpeg at 30 frames/s", without what the mode leaves open.
std::string describe_mode(const CameraOptions& mode);
/// Returns a warning if `given` is not what was `asked` for, and otherwise "".
std::string unmet_wishes(const CameraOptions& asked, const CameraOptions& given);

}  // namespace fourcorner::io
