#pragma once

#include <optional>
#include <vector>

#include "algo/image_view.hpp"

namespace fourcorner::cpu {

/// The product of two symmetric kernels. Each is given from its centre outwards.
struct SeparableKernel {
  /// Transforms are quicker for a longer kernel.
  static constexpr int max_radius = 24;

  std::vector<double> along_x;
  std::vector<double> along_y;
};

/// Returns a short kernel whose gain is the half spectrum `gain` to within rounding, if any is.
template <class Real>
std::optional<SeparableKernel> find_separable_kernel(algo::Grid<algo::Complex<Real>> gain,
                                                     algo::Extent padded);

}  // namespace fourcorner::cpu
