#pragma once

#include <memory>
#include <vector>

#include "fourcorner/fft_options.hpp"

namespace fourcorner::cpu {

/// Owns an unscaled FFTW plan. Plans are estimated, never timed: there is no pause at the start,
/// and every run rounds alike.
template <class Real>
class FftwPlan {
 public:
  /// Plans for `batch` dense arrays of `shape`, outermost first. `in` and `out` differ and are not
  /// touched. Later arrays must be as well aligned as they are.
  FftwPlan(FftKind kind, const std::vector<int>& shape, int batch, void* in, void* out,
           int threads = 1);

  /// Any number of threads may call this at once. `complex_to_real` overwrites its input.
  void execute(void* in, void* out) const;

 private:
  FftKind kind_;
  std::unique_ptr<void, void (*)(void*)> plan_;
};

}  // namespace fourcorner::cpu
