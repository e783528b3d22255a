#pragma once

// The numbers that rasters, models and instruments write where they have no data.

#include "algo/basics.hpp"

namespace fourcorner::algo {

/// No fill value lies between these.
inline constexpr float highest_negative_fill = -9999;
inline constexpr float lowest_positive_fill = 1e20F;

/// -999 is not among them, since it is air in a CT scan.
template <class Real>
FOURCORNER_HD bool is_fill_value(Real sample) {
  if (sample > highest_negative_fill && sample < lowest_positive_fill * Real{0.5}) return false;
  if (sample == -9999 || sample == -99999 || sample == -32767 || sample == -32768 ||
      sample == Real{-2147483648.0})
    return true;
  // The ends of both types are often written with few digits. The others are those of climate
  // models, netCDF and Surfer.
  const double size = std::abs(double{sample});
  const auto is = [size](double fill) { return std::abs(size - fill) <= 1e-5 * fill; };
  return (size >= 3.39999e38 && size <= 3.40283e38) || (size >= 1.79e308 && std::isfinite(size)) ||
         is(1e20) || is(1e30) || is(1e38) || is(9.96921e36) || is(1.70141e38);
}

/// Beyond this, the sum of a frame times the gain of a filter may not fit into single precision.
inline constexpr float largest_filtered_float = 1e24F;

}  // namespace fourcorner::algo
