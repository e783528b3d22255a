#pragma once

// Resolution as the file formats state it. Without a unit of length, it is not known.

#include <tiff.h>

#include <cmath>

#include "fourcorner/image_info.hpp"

namespace fourcorner::io {

inline constexpr double metres_an_inch = 0.0254;

/// Reads the three tags that TIFF and EXIF share.
inline Resolution resolution_from_tags(double x, double y, int unit) {
  const bool is_length = unit == RESUNIT_INCH || unit == RESUNIT_CENTIMETER;
  // Outside this range, TIFF's fractions could not be written again.
  const auto is_sane = [](double value) { return value >= 0x1p-31 && value <= 0x1p31; };
  if (!is_length || !is_sane(x) || !is_sane(y)) return {};
  return {x, y, unit == RESUNIT_INCH ? ResolutionUnit::inch : ResolutionUnit::centimetre};
}

inline double pixels_a_metre(double dpi) { return std::round(dpi / metres_an_inch); }

/// PNG and BMP can only come near a whole number of dpi, so that is what such a value means.
inline Resolution from_pixels_a_metre(double x, double y) {
  const double x_dpi = std::round(x * metres_an_inch);
  const double y_dpi = std::round(y * metres_an_inch);
  if (pixels_a_metre(x_dpi) == x && pixels_a_metre(y_dpi) == y)
    return resolution_from_tags(x_dpi, y_dpi, RESUNIT_INCH);
  return resolution_from_tags(x / 100, y / 100, RESUNIT_CENTIMETER);
}

}  // namespace fourcorner::io
