#pragma once

#include <algorithm>
#include <cmath>

namespace fourcorner::app::viewer {

/// A number that a slider turns, over the part of its valid range that is of use.
struct Knob {
  double value;
  double low;  ///< The scale is logarithmic if this is above 0.
  double high;
  bool is_whole = false;

  /// Returns the slider's position, from 0 to 1.
  double position() const {
    const double within = std::clamp(value, low, high);
    return low > 0 ? std::log(within / low) / std::log(high / low) : (within - low) / (high - low);
  }

  /// Rounds the value to what one would type.
  double value_at(double position) const {
    position = std::clamp(position, 0.0, 1.0);
    const double exact =
        low > 0 ? low * std::pow(high / low, position) : std::lerp(low, high, position);
    if (is_whole || low <= 0) return std::round(exact);
    const double three_digits = std::pow(10, std::max(2 - std::floor(std::log10(exact)), 0.0));
    return std::clamp(std::round(exact * three_digits) / three_digits, low, high);
  }

  /// Returns the value after that many key presses up or down.
  double nudged(int steps) const {
    const double next = value_at(position() + steps / 60.0);
    return is_whole && next == value ? std::clamp(value + steps, low, high) : next;
  }
};

}  // namespace fourcorner::app::viewer
