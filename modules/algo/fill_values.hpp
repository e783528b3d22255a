#pragma once

// The numbers that rasters, models and instruments write where they have no data.

#include "algo/basics.hpp"

namespace fourcorner::algo {

/// No fill value lies between these.
inline constexpr float highest_negative_fill = -9999;
inline constexpr float lowest_positive_fill = 2e9F;

/// -999 is not among them, since it is air in a CT scan.
template <class Real>
FOURCORNER_HD bool is_fill_value(Real sample) {
  if (sample > highest_negative_fill && sample < lowest_positive_fill) return false;
  const double size = std::abs(double{sample});
  const auto is = [size](double fill) { return std::abs(size - fill) <= 1e-7 * fill; };
  bool is_nines = size == 9999 || is(9999.9);
  for (std::int64_t power = 100000; power <= 1000000000000; power *= 10) {
    const auto round = static_cast<double>(power);
    is_nines = is_nines || (sample < 0 && (size == round - 1 || (power >= 100000000 && is(round))));
  }
  const bool is_end_of_short = size == 32767 || size == 32768 || size == 65504;
  const bool is_end_of_long =
      size == 0x1p31 - 1 || size == 0x1p31 || size == 0x1p32 - 1 || size == 0x1p32;
  // The ends of floats are often written with few digits.
  const bool is_end_of_real =
      (size >= 3.39999e38 && size <= 3.40283e38) || (size >= 1.79e308 && std::isfinite(size));
  // The last ones are those of netCDF and of Surfer.
  return is_nines || is_end_of_short || is_end_of_long || is_end_of_real || is(1e10) || is(1e20) ||
         is(1e30) || is(1e38) || is(9.96921e36) || is(1.70141e38);
}

/// Beyond this, the sum of a frame times the gain of a filter may not fit into single precision.
inline constexpr float largest_filtered_float = 1e24F;

}  // namespace fourcorner::algo
