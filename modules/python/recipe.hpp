#pragma once

#include <map>

#include "engine/named_image.hpp"
#include "python/frames.hpp"

namespace fourcorner::python {

/// The settings, with copies of the arrays that they name.
struct Recipe {
  /// `base` is a preset, a file or "". The `overrides` are as for `--set`, and name each of the
  /// `arrays` by its key there, which starts with `array_prefix`.
  /// Without a base, the overrides change the settings in `yaml`.
  Recipe(const std::string& base, const std::string& yaml,
         const std::vector<std::string>& overrides, const std::map<std::string, Array>& arrays,
         bool colours_are_rgb);

  /// Throws SettingsError for a filter that is only for one channel, which a bare array lacks.
  void refuse_channels() const;
  /// Returns the filters in runs that work on planes, and singly those that have depth. All steps
  /// but the last give floats.
  std::vector<std::pair<Recipe, bool>> steps() const;
  int filtered_type(int input_type, bool of_volume) const;
  /// Whether a filter's PSF has planes.
  bool has_depth() const;
  /// Throws UsageError for an array on a GPU that the chosen back end does not work on.
  void check_device(std::optional<int> device, BackendChoice chosen,
                    const std::string& fallback_reason) const;

  Options options;
  NamedImages images;
  bool is_rgb;
};

/// Every key and section of that preset or file, dotted as for `--set`.
std::vector<std::string> keys_of(const std::string& base);
/// The keys of each type of filter.
std::map<std::string_view, std::vector<std::string>> keys_of_filters();

}  // namespace fourcorner::python
