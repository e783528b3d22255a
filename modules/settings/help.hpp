#pragma once

// What a form says about the schema's keys.

#include <optional>

#include "settings/schema.hpp"

namespace fourcorner::settings {

/// Both `frequency` and `frequency_step` are in cycles per pixel, but only the first has a period.
enum class Unit { none, pixels, frequency, frequency_step, degrees, nanometres, seconds };

struct Help {
  std::string text{};
  Unit unit = Unit::none;
  std::optional<Limits> useful{};  ///< The part of its valid range that a slider should cover.
};

struct FilterHelp {
  std::string_view title;
  std::string_view text;
};

/// `type` is one of `filter_names`.
FilterHelp help_for_filter(std::string_view type);
/// A PSF's keys come without "psf." or "kernel.". The text is empty for a key that there is not.
Help help_for_filter_key(std::string_view type, std::string_view key);
/// `key` is dotted. The text is its comment in config/default.yaml.
Help help_for_setting(const std::string& key);

}  // namespace fourcorner::settings
