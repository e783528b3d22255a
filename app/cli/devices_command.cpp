#include <fmt/format.h>
#include <fmt/ranges.h>

#include <opencv2/core/utility.hpp>
#include <set>

#include "cli/commands.hpp"
#include "for_app/frames.hpp"
#include "for_app/inputs.hpp"
#include "for_app/settings.hpp"

namespace fourcorner::app {
namespace {

void print_row(const std::string& label, const std::string& text) {
  fmt::print("{:<10} {}\n", label, text);
}

void print_gpus() {
  try {
    int index = 0;
    for (const std::string& gpu : describe_gpus()) print_row(fmt::format("GPU {}", index++), gpu);
  } catch (const DeviceError& error) {
    print_row("GPU", fmt::format("none: {}", error.what()));
  }
}

/// Prints a line for each size and format, at its highest rate.
void print_cameras() {
  const std::vector<io::Camera> cameras = io::list_cameras();
  for (const io::Camera& camera : cameras) {
    print_row(camera.input, camera.name + (camera.problem.empty() ? "" : ": " + camera.problem));
    std::set<std::tuple<int, int, CameraFormat>> seen;
    for (const CameraOptions& mode : camera.modes) {
      if (seen.emplace(mode.width, mode.height, mode.format).second)
        print_row("", "  " + io::describe_mode(mode));
    }
  }
  if (cameras.empty()) print_row("Cameras", "none");
}

}  // namespace

Exit run_devices() {
  print_gpus();
  print_row("CPU", describe_cpu());
  print_cameras();
  print_row("Video", io::video_plugin().library_name());
  print_row("nvJPEG", describe_nvjpeg());
  print_row("OpenCV", cv::getVersionString());
  std::vector<std::string_view> names;
  for (const settings::Preset& preset : settings::presets()) names.push_back(preset.name);
  print_row("Presets", fmt::format("{}", fmt::join(names, ", ")));
  return Exit::done;
}

}  // namespace fourcorner::app
