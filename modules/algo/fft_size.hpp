#pragma once

#include <initializer_list>

#include "algo/basics.hpp"

namespace fourcorner::algo {

/// The shortest fast transform length from `minimum` up. Lengths that are mostly twos beat shorter
/// 7-smooth ones on cuFFT, so each octave offers just five.
constexpr int fast_length(int minimum) {
  for (int scale = 1;; scale *= 2) {
    for (const int base : {8, 9, 10, 12, 14}) {
      if (base * scale >= minimum) return base * scale;
    }
  }
}

/// Whether both FFT libraries take this length without Bluestein's much slower algorithm.
constexpr bool is_smooth(int length) {
  for (const int prime : {2, 3, 5, 7}) {
    while (length % prime == 0) length /= prime;
  }
  return length == 1;
}

/// The size of a real transform's result, which holds only the frequencies with fx >= 0.
FOURCORNER_HD Extent half_spectrum(Extent size) { return {size.width / 2 + 1, size.height}; }

/// Returns the bin's number in (-length / 2, length / 2].
FOURCORNER_HD int signed_bin(int bin, int length) { return 2 * bin <= length ? bin : bin - length; }

FOURCORNER_HD double bin_frequency(int bin, int length) {
  return static_cast<double>(signed_bin(bin, length)) / length;
}

}  // namespace fourcorner::algo
