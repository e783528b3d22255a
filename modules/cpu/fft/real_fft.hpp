#pragma once

#include "algo/image_view.hpp"
#include "cpu/fft/fftw_plan.hpp"
#include "cpu/runtime/buffer.hpp"

namespace fourcorner::cpu {

class Executor;

/// Unscaled 2D transforms of dense arrays. They go by rows and then by strips of columns, each
/// copied into the cache, which is faster than the 2D plans that FFTW estimates.
template <class Real>
class RealFft {
 public:
  using Complex = algo::Complex<Real>;

  RealFft(Executor& executor, algo::Extent size);

  void forward(Real* in, Complex* out);
  /// Overwrites its input.
  void inverse(Complex* in, Real* out);

 private:
  static constexpr int strip_width = 64 / sizeof(Complex);

  void transform_columns(const FftwPlan<Real>& plan, algo::Grid<Complex> bins);
  Complex* line(int thread, int index) const {
    return scratch_.data() + (thread * (strip_width + 1) + index) * line_length_;
  }

  algo::Extent size_;
  int threads_;
  std::ptrdiff_t line_length_;
  Buffer<Complex> scratch_;
  FftwPlan<Real> row_forward_;
  FftwPlan<Real> row_inverse_;
  FftwPlan<Real> column_forward_;
  FftwPlan<Real> column_inverse_;
};

}  // namespace fourcorner::cpu
