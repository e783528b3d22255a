#pragma once

#include <optional>

#include "fftw_plan.hpp"
#include "fourcorner/algo/basics.hpp"
#include "parallel.hpp"

namespace fourcorner::cpu {

class Executor;

/// Unscaled 2D transforms between the starts of two Buffers. Each is planned on its first use.
template <class Real>
class RealFft {
 public:
  RealFft(Executor& /*executor*/, algo::Extent size) : size_(size) {}

  void forward(Real* in, algo::Complex<Real>* out) {
    run(forward_, FftKind::real_to_complex, in, out);
  }
  /// Overwrites its input.
  void inverse(algo::Complex<Real>* in, Real* out) {
    run(inverse_, FftKind::complex_to_real, in, out);
  }

 private:
  void run(std::optional<FftwPlan<Real>>& plan, FftKind kind, void* in, void* out) {
    if (!plan)
      plan.emplace(kind, std::vector{size_.height, size_.width}, 1, in, out,
                   threads_for(size_.area()));
    plan->execute(in, out);
  }

  algo::Extent size_;
  std::optional<FftwPlan<Real>> forward_;
  std::optional<FftwPlan<Real>> inverse_;
};

}  // namespace fourcorner::cpu
