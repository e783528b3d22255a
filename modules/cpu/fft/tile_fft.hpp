#pragma once

#include "algo/fft_size.hpp"
#include "cpu/fft/fftw_plan.hpp"
#include "cpu/runtime/buffer.hpp"
#include "cpu/runtime/parallel.hpp"

namespace fourcorner::cpu {

class Executor;

/// Unscaled forward transforms of square tiles that lie one below the other. Each fits the cache.
class TileFft {
 public:
  /// `side` is a multiple of 8, which keeps every tile aligned.
  TileFft(Executor& /*executor*/, int side, int count)
      : tile_{side, side},
        count_(count),
        plan_(FftKind::real_to_complex, {side, side}, 1, Buffer<float>(tile_.area()).data(),
              Buffer<algo::Complex<float>>(algo::half_spectrum(tile_).area()).data()) {}

  void forward(float* in, algo::Complex<float>* out) const {
    parallel_for(count_, threads_for(count_ * tile_.area()), [&](int index, int /*thread*/) {
      plan_.execute(in + index * tile_.area(), out + index * algo::half_spectrum(tile_).area());
    });
  }

 private:
  algo::Extent tile_;
  int count_;
  FftwPlan<float> plan_;
};

}  // namespace fourcorner::cpu
