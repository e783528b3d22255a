#pragma once

#include <vector>

#include "fourcorner/options.hpp"

namespace fourcorner {

/// `real_to_complex` is a forward transform that keeps the first n / 2 + 1 bins of the last
/// dimension, and `complex_to_real` is its inverse. The other two take and give complex values.
enum class FftKind { real_to_complex, complex_to_real, forward, inverse };

/// What the result is multiplied by, for a transform of n points: 1, 1 / n or 1 / sqrt(n).
enum class FftScaling { none, by_length, unitary };

struct FftOptions {
  FftKind kind = FftKind::forward;
  std::vector<int> shape{};  ///< One to three lengths, outermost first, of the full array.
  int batch = 1;
  Precision precision = Precision::float32;
  FftScaling scaling = FftScaling::none;
  BackendChoice backend = BackendChoice::automatic;
  int device = 0;
};

}  // namespace fourcorner
