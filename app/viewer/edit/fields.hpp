#pragma once

// The schema as a flat list of rows, so that a form needs to know no key.

#include "for_app/settings.hpp"
#include "viewer/edit/knob.hpp"

namespace fourcorner::app::viewer {

struct Field {
  enum class Kind {
    heading,
    number,
    integer,
    flag,            ///< `choice` is 0 or 1.
    choice,          ///< `choice` counts `names`.
    number_or_word,  ///< Likewise, and the one after them stands for `number`.
    several,         ///< `choice` has a bit for each of `names`.
    path,
    text
  };

  std::string key{};  ///< Dotted, from the filter or from the top.
  Kind kind;
  Names names{};
  Limits limits{};
  std::string_view help{};
  Unit unit = Unit::none;
  std::optional<Limits> useful{};
  int choice = 0;
  double number = 0;
  std::string text{};

  /// For a number that suits a slider.
  std::optional<Knob> knob() const;
};

/// The index of a filter, or nothing for all settings but the filters.
using Subject = std::optional<std::size_t>;

std::vector<Field> fields_of(Options options, Subject subject);
/// It does not validate the result. Throws SettingsError for text that cannot be read.
void set_field(Options& options, Subject subject, const Field& field);

}  // namespace fourcorner::app::viewer
