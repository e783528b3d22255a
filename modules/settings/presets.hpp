#pragma once

#include <span>
#include <string_view>

namespace fourcorner::settings {

struct Preset {
  std::string_view name;
  std::string_view yaml;

  /// Each file starts with a line of comment for either.
  std::string_view title() const { return comment_at(0); }
  std::string_view description() const { return comment_at(yaml.find('\n') + 1); }

 private:
  std::string_view comment_at(std::size_t line) const {
    return yaml.substr(line + 2, yaml.find('\n', line) - line - 2);
  }
};

/// The files of config/, compiled in so that they are found wherever the program is.
std::span<const Preset> presets();

}  // namespace fourcorner::settings
