#pragma once

#include "algo/image_view.hpp"

namespace fourcorner::gpu {

// A packed array holds even pixels as real parts and odd ones as imaginary parts. Its bin Z at x
// mixes two of the image's, whose gains are G at x and G' half a cycle further. With
// t = pi x / width, and M the conjugate of the bin at the opposite frequency, filtering comes to
//
//     Z <- (mean - half_difference sin t) Z + i half_difference cos t M
template <class Gain>
struct alignas(algo::lesser<std::size_t>(2 * sizeof(Gain), 16)) PackedGain {
  Gain mean;             ///< (G + G') / 2
  Gain half_difference;  ///< (G - G') / 2
};

template <class Gain, class Real>
__device__ Gain as_gain(algo::Complex<Real> value) {
  if constexpr (std::is_same_v<Gain, Real>) {
    return value.re;
  } else {
    return value;
  }
}

/// `gain` is the image's half spectrum.
template <class Gain, class Real>
__device__ PackedGain<Gain> packed_gain(algo::Grid<algo::Complex<Real>> gain, Real scale, int x,
                                        int y) {
  const algo::Complex<Real> further = gain.wrapped(gain.size.width - 1 - x, -y).conjugate();
  return {as_gain<Gain>((gain(x, y) + further) * (scale / 2)),
          as_gain<Gain>((gain(x, y) - further) * (scale / 2))};
}

}  // namespace fourcorner::gpu
