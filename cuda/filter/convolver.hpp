#pragma once

#include "filter/real_fft.hpp"
#include "fourcorner/algo/border.hpp"
#include "fourcorner/filter/stage.hpp"
#include "runtime/buffer.hpp"

namespace fourcorner::gpu {

/// Pads a channel, transforms it, multiplies it by a stored gain, brings it back and crops it.
template <class Real>
class Convolver {
 public:
  using Complex = algo::Complex<Real>;

  /// Keeps its own copy of `gain`, a half spectrum; only of the real part if `gain_is_real`.
  Convolver(Executor& executor, const algo::Padding& padding, algo::Grid<Complex> gain,
            bool gain_is_real);

  void apply(algo::Channel in, algo::Channel out, filter::Offset offset = {});

 private:
  const Stream& stream_;
  algo::Padding padding_;
  bool gain_is_real_;
  DeviceBuffer<Real> padded_;
  DeviceBuffer<Complex> spectrum_;
  DeviceBuffer<Real> gain_;  ///< With the transforms' scale folded in.
  RealFft<Real> fft_;
};

}  // namespace fourcorner::gpu
