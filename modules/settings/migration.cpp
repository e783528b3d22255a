// The one place that knows what earlier versions of the settings meant.

#include <fmt/format.h>

#include <algorithm>

#include "settings/scalars.hpp"

namespace fourcorner::settings {

/// Version 1 has the keys of version 2, and they mean the same. Only the presets have changed, and
/// a file never refers to one.
void migrate(Node& root) {
  const auto version = std::ranges::find(root.children, "version", &Node::key);
  if (root.kind != Node::Kind::map || version == root.children.end()) return;
  double number = 0;
  try {
    number = to_number(*version, "version");
  } catch (const SettingsError& error) {
    throw version->error(error.key(), error.problem());
  }
  if (number != 1 && number != settings_version) {
    throw version->error("version", fmt::format("this release reads versions 1 to {}, not {}",
                                                settings_version, describe(*version)));
  }
  root.children.erase(version);
}

}  // namespace fourcorner::settings
