#pragma once

#include "algo/fft_size.hpp"
#include "algo/image_view.hpp"
#include "cpu/fft/fftw_plan.hpp"
#include "cpu/fft/transpose.hpp"
#include "cpu/runtime/buffer.hpp"
#include "cpu/runtime/parallel.hpp"

namespace fourcorner::cpu {

class Executor;

/// Unscaled 2D transforms of dense arrays. They go by rows and then by strips of columns, each
/// copied into the cache, which is faster than the 2D plans that FFTW estimates.
template <class Real>
class RealFft {
 public:
  using Complex = algo::Complex<Real>;

  RealFft(Executor& /*executor*/, algo::Extent size)
      : size_(size),
        threads_(threads_for(size.area())),
        line_length_(spread(std::max(size.width / 2 + 1, size.height), strip_width)),
        scratch_(threads_ * (strip_width + 1) * line_length_),
        row_forward_(FftKind::real_to_complex, {size.width}, 1, line(0, 0), line(0, 1)),
        row_inverse_(FftKind::complex_to_real, {size.width}, 1, line(0, 0), line(0, 1)),
        column_forward_(FftKind::forward, {size.height}, 1, line(0, 0), line(0, 1)),
        column_inverse_(FftKind::inverse, {size.height}, 1, line(0, 0), line(0, 1)) {}

  void forward(Real* in, Complex* out) {
    const algo::Grid<Real> pixels{in, size_};
    const algo::Grid<Complex> bins{out, algo::half_spectrum(size_)};
    parallel_for(size_.height, threads_, [&](int y, int thread) {
      std::copy_n(pixels.row(y), size_.width, reinterpret_cast<Real*>(line(thread, 0)));
      row_forward_.execute(line(thread, 0), line(thread, 1));
      std::copy_n(line(thread, 1), bins.size.width, bins.row(y));
    });
    transform_columns(column_forward_, bins);
  }

  /// Overwrites its input.
  void inverse(Complex* in, Real* out) {
    const algo::Grid<Real> pixels{out, size_};
    const algo::Grid<Complex> bins{in, algo::half_spectrum(size_)};
    transform_columns(column_inverse_, bins);
    parallel_for(size_.height, threads_, [&](int y, int thread) {
      std::copy_n(bins.row(y), bins.size.width, line(thread, 0));
      row_inverse_.execute(line(thread, 0), line(thread, 1));
      std::copy_n(reinterpret_cast<Real*>(line(thread, 1)), size_.width, pixels.row(y));
    });
  }

 private:
  static constexpr int strip_width = 64 / sizeof(Complex);

  void transform_columns(const FftwPlan<Real>& plan, algo::Grid<Complex> bins) {
    parallel_for(
        algo::ceil_div(bins.size.width, strip_width), threads_, [&](int strip, int thread) {
          const int left = strip * strip_width;
          const int columns = std::min(strip_width, bins.size.width - left);
          const std::ptrdiff_t stride = line_length_;
          Complex* const lines = line(thread, 0);
          transpose(&bins(left, 0), bins.size.width, lines + stride, stride,
                    {columns, bins.size.height}, 16);
          // Each result takes the line that the column before it has left free.
          for (int c = 0; c < columns; ++c)
            plan.execute(lines + (c + 1) * stride, lines + c * stride);
          transpose(lines, stride, &bins(left, 0), bins.size.width, {bins.size.height, columns});
        });
  }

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

/// Unscaled forward transforms of square tiles that lie one below the other. Each fits the cache.
class TileFft {
 public:
  /// `side` is a multiple of 8, which keeps every tile aligned.
  TileFft(Executor& /*executor*/, int side, int count)
      : tile_{side, side},
        count_(count),
        plan_(FftKind::real_to_complex, {side, side}, 1, Buffer<float>(tile_.area()).data(),
              Buffer<algo::Complex<float>>(algo::half_spectrum(tile_).area()).data()) {}

  void forward(float* in, algo::Complex<float>* out) const {
    parallel_for(count_, threads_for(count_ * tile_.area()), [&](int index, int /*thread*/) {
      plan_.execute(in + index * tile_.area(), out + index * algo::half_spectrum(tile_).area());
    });
  }

 private:
  algo::Extent tile_;
  int count_;
  FftwPlan<float> plan_;
};

}  // namespace fourcorner::cpu
