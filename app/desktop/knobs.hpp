#pragma once

#include <string>
#include <vector>

#include "fourcorner/filters.hpp"

namespace fourcorner::app::viewer {

/// A number that a slider turns, over the part of its valid range that is of use.
struct Knob {
  std::string key;
  double value;
  double low;  ///< The scale is logarithmic if this is above 0.
  double high;
  bool is_whole = false;

  /// From 0 to 1.
  double position() const;
  /// Rounded to what one would type.
  double value_at(double position) const;
  /// The value one key press up or down.
  double nudged(int steps) const;
};

/// The most telling first.
std::vector<Knob> knobs_of(Filter filter);
void set_knob(Filter& filter, const std::string& key, double value);

}  // namespace fourcorner::app::viewer
