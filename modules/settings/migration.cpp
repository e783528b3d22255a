// The one place that knows what earlier versions of the settings meant.

#include <fmt/format.h>

#include <algorithm>

#include "settings/scalars.hpp"

namespace fourcorner::settings {

/// In version 1, `destripe` took out the offsets of columns unless its keys said otherwise.
static void state_old_stripes(Node& filter) {
  const auto scalar = [&](const char* key, const char* text) {
    return Node{Node::Kind::scalar, key, text, {}, filter.origin, filter.line};
  };
  if (filter.kind == Node::Kind::scalar && filter.text == "destripe") {
    filter.kind = Node::Kind::map;
    filter.children = {scalar("type", "destripe")};
  }
  const Node* const type = filter.kind == Node::Kind::map ? filter.find("type") : nullptr;
  if (type == nullptr || type->text != "destripe") return;
  if (filter.find("angle") == nullptr) filter.children.push_back(scalar("angle", "90"));
  if (filter.find("model") == nullptr) filter.children.push_back(scalar("model", "offset"));
}

std::string advice_on_old_key(const Node& filter, std::string_view key) {
  const Node* const type = filter.find("type");
  const bool is_of_lowpass = key == "cutoff" || key == "period" || key == "shape" || key == "order";
  if (type == nullptr || type->text != "denoise" || !is_of_lowpass) return "";
  return "denoise measures the noise itself, and has strength; the preset smooth is the low-pass "
         "that denoise was until release 0.2";
}

/// The presets have changed too, but a file never refers to one.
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
  const auto filters = std::ranges::find(root.children, "filters", &Node::key);
  if (number != 1 || filters == root.children.end()) return;
  if (filters->kind != Node::Kind::list) return state_old_stripes(*filters);
  std::ranges::for_each(filters->children, state_old_stripes);
}

}  // namespace fourcorner::settings
