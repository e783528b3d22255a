#pragma once

namespace fourcorner::app::viewer {

/// A number that a slider turns, over the part of its valid range that is of use.
struct Knob {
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

}  // namespace fourcorner::app::viewer
