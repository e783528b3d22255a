#pragma once

#include <memory>

#include "algo/basics.hpp"
#include "cuda/fft/cufft_plan.hpp"

namespace fourcorner::gpu {

class Executor;

/// Unscaled 2D transforms on an executor's stream. The constructor is in executor.hpp.
template <class Real>
class RealFft {
 public:
  RealFft(Executor& executor, algo::Extent size);

  void forward(Real* in, algo::Complex<Real>* out) { forward_->execute(in, out); }
  /// Overwrites its input.
  void inverse(algo::Complex<Real>* in, Real* out) { inverse_->execute(in, out); }

 private:
  std::shared_ptr<CufftPlan> forward_;
  std::shared_ptr<CufftPlan> inverse_;
};

}  // namespace fourcorner::gpu
