#pragma once

#include <vector>

#include "algo/border.hpp"
#include "cpu/filter/separable_kernel.hpp"
#include "cpu/runtime/buffer.hpp"
#include "cpu/runtime/clones.hpp"

namespace fourcorner::cpu {

/// Convolves along the rows and then down the columns. It sees the margin that a transform would.
template <class Real>
class SeparableConvolver {
 public:
  SeparableConvolver(const algo::Padding& padding, const SeparableKernel& kernel);

  void apply(algo::Channel in, algo::Channel out, Real added);

 private:
  template <class Sample>
  FOURCORNER_WIDE_VECTORS void along_row(algo::Plane<Sample> in, int y, Real* scratch);
  template <class Sample>
  FOURCORNER_WIDE_VECTORS void down_columns(algo::Plane<Sample> out, int y, Real added,
                                            Real* scratch);

  Real* scratch_of(int thread) const { return scratch_.data() + thread * scratch_size_; }
  Real* row(int y) const { return rows_.data() + y * stride_; }

  algo::Padding padding_;
  std::vector<Real> taps_x_;
  std::vector<Real> taps_y_;
  int threads_;
  std::ptrdiff_t stride_;
  std::ptrdiff_t scratch_size_;
  Buffer<Real> rows_;  ///< The image after the first pass, and then a row of zeros.
  Buffer<Real> scratch_;
  std::vector<const Real*> extended_rows_;  ///< From one radius above the image to one below it.
};

}  // namespace fourcorner::cpu
