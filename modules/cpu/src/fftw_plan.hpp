#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "fourcorner/algo/fft_size.hpp"

namespace fourcorner::cpu {

using algo::Transform;

/// One dimension of a transform, or of its batch. Strides count the elements of each side.
struct Dimension {
  std::ptrdiff_t length;
  std::ptrdiff_t in_stride;
  std::ptrdiff_t out_stride;
};

/// Owns an unscaled FFTW plan. Plans are estimated, never timed: there is no pause at the start,
/// and every run rounds alike.
template <class Real>
class FftwPlan {
 public:
  /// `in` and `out` are not touched. Later arrays must share their alignment, and be the same
  /// array if and only if these are.
  FftwPlan(Transform transform, const std::vector<Dimension>& dimensions,
           const std::vector<Dimension>& batch, void* in, void* out);

  /// Any number of threads may call this at once. `complex_to_real` overwrites its input.
  void execute(void* in, void* out) const;

 private:
  Transform transform_;
  std::unique_ptr<void, void (*)(void*)> plan_;
};

}  // namespace fourcorner::cpu
