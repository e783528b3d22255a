#pragma once

#include <memory>

#include "algo/image_view.hpp"

namespace fourcorner::gpu {

class Executor;

/// The transform down a packed array's columns, a real gain and the inverse, in one pass over its
/// memory. With cuFFT they take three, and it is slow down columns.
class ColumnPass {
 public:
  virtual ~ColumnPass() = default;
  /// The rows have been transformed. The arrays of a batch lie one after another.
  virtual void run(algo::Complex<float>* bins, int batch) const = 0;
};

/// Returns null for a size that it does not take on this GPU. It keeps its own copy of `gain`, the
/// image's half spectrum, and undoes the transforms' scale.
std::unique_ptr<ColumnPass> make_column_pass(Executor& executor, algo::Extent packed,
                                             algo::Grid<algo::Complex<float>> gain);

}  // namespace fourcorner::gpu
