#pragma once

// For volumes, an executor has these members beside those of operator.hpp:
//
//   VolumeConvolver(executor, size, psf)   circular. `psf` has that size, with its centre at 0
//     apply(in, out, gain)                 `out` may be `in`
//   copy(from, to, count)                  floats, to or from the host. It waits for them
//   wait()                                 until all calls so far have taken effect

#include "algo/gain.hpp"
#include "core/volume_backend.hpp"
#include "filter/operator.hpp"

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

/// The part of the padded arrays that was observed.
struct Box {
  Extent plane;
  int planes;
  int padded_rows;
  float flatness = 1;

  FOURCORNER_HD bool has(int x, int y) const {
    return x < plane.width && y % padded_rows < plane.height && y < planes * padded_rows;
  }
};

/// What a filter gets of a block of a volume. The padded planes lie one below the other.
struct VolumeBlock {
  const BlockPlan& plan;
  Box box;
  Grid<float> observed;
  Grid<float> result;
  std::function<void(Grid<float> in, Grid<float> out, VolumeGain)> convolve;
  std::function<void(Grid<float>, Border)> extend;  ///< It fills the margin from the box.

  bool has_margin() const { return plan.size != plan.padded; }
};

/// Fills the block's result, as `VolumeBackend::run` describes.
using VolumeOperator =
    std::function<bool(const SampleSums&, const std::function<bool(double)>& goes_on)>;

}  // namespace fourcorner::filter
