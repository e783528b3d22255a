#pragma once

// The grey levels of a spectrum picture: decibels of power density against the image's range. The
// scale is fixed, so that video does not pump, and the rounding noise of 8 bits, at -59, is just
// above black.

#include "algo/pixel.hpp"

namespace fourcorner::algo {

inline constexpr float spectrum_black = -65;
inline constexpr int levels_per_decibel = 3;

/// Returns the factor from a bin's power under the Hann window to a density.
inline float spectrum_density_scale(Extent image) {
  return static_cast<float>(image.area()) / 2.25F;
}

FOURCORNER_HD std::uint8_t spectrum_level(float decibels) {
  return to_sample<std::uint8_t>((decibels - spectrum_black) * levels_per_decibel);
}

}  // namespace fourcorner::algo
