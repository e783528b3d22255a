#pragma once

#include <span>
#include <string_view>

namespace fourcorner::settings {

struct Preset {
  std::string_view name;
  std::string_view yaml;
};

/// The files of config/, compiled in so that they are found wherever the program is.
std::span<const Preset> presets();

}  // namespace fourcorner::settings
