#pragma once

#include <vector>

#include "algo/border.hpp"
#include "algo/image_view.hpp"
#include "cpu/fft/fftw_plan.hpp"
#include "cpu/runtime/buffer.hpp"
#include "cpu/runtime/clones.hpp"

namespace fourcorner::cpu {

/// Filters by 1D transforms that stay in the cache, without ever storing the padded image:
///
///  1. Two image rows are padded, as the real and imaginary part of one line, and transformed.
///  2. A few columns at a time are padded, transformed, multiplied by the gain and brought back.
///  3. The rows are brought back, two at a time, and cropped.
///
/// Margin rows are copies of image rows, and so are their transforms, so only step 2 sees them.
template <class Real>
class FftConvolver {
 public:
  using Complex = algo::Complex<Real>;

  /// Keeps its own copy of `gain`, a half spectrum; only of the real part if `gain_is_real`.
  FftConvolver(const algo::Padding& padding, algo::Grid<Complex> gain, bool gain_is_real);

  void apply(algo::Channel in, algo::Channel out, Real added);

 private:
  /// How many columns fill a cache line.
  static constexpr int strip_width = 64 / sizeof(Complex);

  template <class Sample>
  FOURCORNER_WIDE_VECTORS void forward_rows(algo::Plane<Sample> in, int top, Complex* scratch);
  FOURCORNER_WIDE_VECTORS void filter_strip(int strip, Complex* scratch);
  template <class Sample>
  FOURCORNER_WIDE_VECTORS void inverse_rows(algo::Plane<Sample> out, int top, Real offset,
                                            Complex* scratch);

  Complex* scratch_of(int thread) const { return scratch_.data() + thread * scratch_size_; }
  Complex* spectrum_row(int y) const { return spectrum_.data() + y * spectrum_stride_; }

  algo::Padding padding_;
  bool gain_is_real_;
  int threads_;
  int strips_;
  std::ptrdiff_t spectrum_stride_;
  std::ptrdiff_t row_length_;     ///< Of a line in the scratch, with room to stay aligned.
  std::ptrdiff_t column_length_;  ///< Likewise.
  std::ptrdiff_t scratch_size_;
  std::vector<int> source_x_;
  std::vector<int> source_y_;
  Buffer<Complex> spectrum_;  ///< The transforms of the image's rows.
  Buffer<Complex> scratch_;
  Buffer<Real> gain_;  ///< Column by column, with the transforms' scale folded in.
  FftwPlan<Real> row_forward_;
  FftwPlan<Real> row_inverse_;
  FftwPlan<Real> column_forward_;
  FftwPlan<Real> column_inverse_;
};

}  // namespace fourcorner::cpu
