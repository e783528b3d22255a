#pragma once

// For volumes, an executor has these members beside those of operator.hpp:
//
//   VolumeConvolver(executor, size, psf)   circular. `psf` has that size, with its centre at 0
//     apply(in, out, gain)                 `out` may be `in`
//   copy(from, to, count)                  floats, to or from the host. It waits for them
//   wait()                                 until all calls so far have taken effect

#include "algo/gain.hpp"

namespace fourcorner::filter {

/// What a spectrum is multiplied by, given the PSF's.
struct VolumeGain {
  enum class Use { convolve, correlate, invert, project } use;
  float noise = 0;
  float scale = 1;

  FOURCORNER_HD algo::Complex<float> operator()(algo::Complex<float> psf) const {
    if (use == Use::convolve) return psf * scale;
    if (use == Use::correlate) return psf.conjugate() * scale;
    const algo::Complex<float> inverse = algo::wiener_gain(psf, noise) * scale;
    return use == Use::invert ? inverse : inverse * psf;
  }
};

}  // namespace fourcorner::filter
