#pragma once

#include <algorithm>

#include "common/flags.hpp"
#include "viewer/edit/recipe.hpp"

namespace fourcorner::app::viewer {

/// The command line of either window.
struct ViewFlags {
  std::string input;
  SettingsFlags settings;

  /// Returns and throws what `parse_flags` does.
  bool parse(int argc, char** argv) {
    CLI::App cli("The window of `fourcorner view`.", "fourcorner-view");
    cli.add_option("INPUT", input, input_help);
    cli.add_flag("--plain")->description("`fourcorner view` takes this to choose the window");
    settings.add_to(cli);
    return parse_flags(cli, argc, argv);
  }

  /// Naming a key of `features` asks to see them, even at its default.
  bool sets_features() const {
    return std::ranges::any_of(
        settings.overrides, [](const std::string& each) { return each.starts_with("features"); });
  }
};

inline constexpr const char* no_display =
    "there is no display for a window; use `fourcorner batch` instead";

}  // namespace fourcorner::app::viewer
