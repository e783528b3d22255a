#include <algorithm>
#include <vector>

#include "cpu/fft/fftw_plan.hpp"
#include "cpu/filter/convolver.hpp"
#include "cpu/filter/sample_rows.hpp"
#include "cpu/runtime/buffer.hpp"
#include "cpu/runtime/clones.hpp"
#include "cpu/runtime/parallel.hpp"

namespace fourcorner::cpu {
namespace {

template <class Real>
FftwPlan<Real> line_plan(FftKind kind, int length, algo::Complex<Real>* scratch,
                         std::ptrdiff_t second_line) {
  return {kind, {length}, 1, scratch, scratch + second_line};
}

/// Filters by 1D transforms that stay in the cache, without ever storing the padded image:
///
///  1. Two image rows are padded, as the real and imaginary part of one line, and transformed.
///  2. A few columns at a time are padded, transformed, multiplied by the gain and brought back.
///  3. The rows are brought back, two at a time, and cropped.
///
/// Margin rows are copies of image rows, and so are their transforms, so only step 2 sees them.
template <class Real>
class FftConvolver final : public ConvolutionMethod<Real> {
 public:
  using Complex = algo::Complex<Real>;

  /// Keeps its own copy of `gain`, a half spectrum, or of just its real part if `gain_is_real`.
  FftConvolver(const algo::Padding& padding, algo::Grid<Complex> gain, bool gain_is_real)
      : padding_(padding),
        gain_is_real_(gain_is_real),
        threads_(threads_for(padding.padded.area())),
        strips_(algo::ceil_div(gain.size.width, strip_width)),
        spectrum_stride_(spread(gain.size.width, strip_width)),
        row_length_(spread(padding.padded.width, strip_width)),
        column_length_(spread(padding.padded.height, strip_width)),
        scratch_size_(std::max(2 * row_length_, (strip_width + 1) * column_length_)),
        source_x_(padding.padded.width),
        source_y_(padding.padded.height),
        spectrum_(spectrum_stride_ * algo::round_up(padding.image.height, 2)),
        scratch_(scratch_size_ * threads_),
        gain_(gain.size.area() * (gain_is_real ? 1 : 2)),
        row_forward_(line_plan(FftKind::forward, padding.padded.width, scratch_of(0), row_length_)),
        row_inverse_(line_plan(FftKind::inverse, padding.padded.width, scratch_of(0), row_length_)),
        column_forward_(
            line_plan(FftKind::forward, padding.padded.height, scratch_of(0), column_length_)),
        column_inverse_(
            line_plan(FftKind::inverse, padding.padded.height, scratch_of(0), column_length_)) {
    for (int x = 0; x < padding.padded.width; ++x) source_x_[x] = padding.source_x(x);
    for (int y = 0; y < padding.padded.height; ++y) source_y_[y] = padding.source_y(y);

    // Separating two rows doubles their spectra.
    const auto scale = static_cast<Real>(0.5 / static_cast<double>(padding.padded.area()));
    parallel_for(gain.size.width, threads_, [&](int x, int /*thread*/) {
      Real* column = gain_.data() + std::size_t{1} * x * gain.size.height * (gain_is_real ? 1 : 2);
      for (int y = 0; y < gain.size.height; ++y) {
        *column++ = gain(x, y).re * scale;
        if (!gain_is_real) *column++ = gain(x, y).im * scale;
      }
    });
  }

  void apply(algo::Channel in, algo::Channel out, Real added) override {
    const int row_pairs = algo::ceil_div(padding_.image.height, 2);
    in.visit([&](auto plane) {
      parallel_for(row_pairs, threads_, [&](int pair, int thread) {
        forward_rows(plane, 2 * pair, scratch_of(thread));
      });
    });
    parallel_for(strips_, threads_,
                 [&](int strip, int thread) { filter_strip(strip, scratch_of(thread)); });
    out.visit([&](auto plane) {
      parallel_for(row_pairs, threads_, [&](int pair, int thread) {
        inverse_rows(plane, 2 * pair, added, scratch_of(thread));
      });
    });
  }

 private:
  /// This many columns fill a cache line.
  static constexpr int strip_width = 64 / sizeof(Complex);

  template <class Sample>
  FOURCORNER_WIDE_VECTORS void forward_rows(algo::Plane<Sample> in, int top, Complex* scratch) {
    const int width = in.size.width;
    const int length = padding_.padded.width;
    Complex* __restrict const line = scratch;
    const Sample* __restrict const upper = in.row(top);
    const Sample* __restrict const lower = in.row(std::min(top + 1, in.size.height - 1));
    with_stride(in.pixel_stride, [&](auto stride) {
      for (int x = 0; x < width; ++x) {
        line[x].re = static_cast<Real>(upper[x * stride]);
        line[x].im = static_cast<Real>(lower[x * stride]);
      }
    });
    for (int x = width; x < length; ++x) {
      line[x] = source_x_[x] == algo::outside ? Complex{} : line[source_x_[x]];
    }

    Complex* const both = scratch + row_length_;
    row_forward_.execute(line, both);
    Complex* __restrict const first = spectrum_row(top);
    Complex* __restrict const second = spectrum_row(top + 1);
    first[0] = {2 * both[0].re, 0};
    second[0] = {2 * both[0].im, 0};
    for (int k = 1; k <= length / 2; ++k) {
      const Complex& ahead = both[k];
      const Complex& behind = both[length - k];
      first[k] = {ahead.re + behind.re, ahead.im - behind.im};
      second[k] = {ahead.im + behind.im, behind.re - ahead.re};
    }
  }

  FOURCORNER_WIDE_VECTORS void filter_strip(int strip, Complex* scratch) {
    const int height = padding_.image.height;
    const int length = padding_.padded.height;
    const int left = strip * strip_width;
    const int columns = std::min(strip_width, padding_.padded.width / 2 + 1 - left);
    const std::ptrdiff_t stride = column_length_;
    constexpr int lookahead = 16;

    for (int y = 0; y < height; ++y) {
      __builtin_prefetch(spectrum_row(std::min(y + lookahead, height - 1)) + left);
      const Complex* const row = spectrum_row(y) + left;
      for (int c = 0; c < strip_width; ++c) scratch[c * stride + y] = row[c];
    }
    Complex* __restrict const bins = scratch + strip_width * stride;
    for (int c = 0; c < columns; ++c) {
      Complex* const column = scratch + c * stride;
      for (int y = height; y < length; ++y) {
        column[y] = source_y_[y] == algo::outside ? Complex{} : column[source_y_[y]];
      }
      column_forward_.execute(column, bins);
      const std::size_t start = std::size_t{1} * (left + c) * length;
      if (gain_is_real_) {
        const Real* __restrict const gain = gain_.data() + start;
        for (int y = 0; y < length; ++y) bins[y] = bins[y] * gain[y];
      } else {
        const Real* __restrict const gain = gain_.data() + 2 * start;
        for (int y = 0; y < length; ++y) bins[y] = bins[y] * Complex{gain[2 * y], gain[2 * y + 1]};
      }
      column_inverse_.execute(bins, column);
    }
    for (int y = 0; y < height; ++y) {
      Complex* const row = spectrum_row(y) + left;
      for (int c = 0; c < strip_width; ++c) row[c] = scratch[c * stride + y];
    }
  }

  template <class Sample>
  FOURCORNER_WIDE_VECTORS void inverse_rows(algo::Plane<Sample> out, int top, Real offset,
                                            Complex* scratch) {
    const int length = padding_.padded.width;
    const bool has_second = top + 1 < out.size.height;
    const Complex* __restrict const first = spectrum_row(top);
    const Complex* __restrict const second = spectrum_row(has_second ? top + 1 : top);
    Complex* const both = scratch;
    const int mirrored = (length - 1) / 2;
    both[0] = {first[0].re, second[0].re};
    both[length / 2] = {first[length / 2].re, second[length / 2].re};
    for (int k = 1; k <= mirrored; ++k) {
      both[k] = {first[k].re - second[k].im, first[k].im + second[k].re};
    }
    for (int k = 1; k <= mirrored; ++k) {
      both[length - k] = {first[k].re + second[k].im, second[k].re - first[k].im};
    }

    Complex* const line = scratch + row_length_;
    row_inverse_.execute(both, line);
    store_row(out, top, scratch, [=](int x) { return line[x].re + offset; });
    if (has_second) store_row(out, top + 1, scratch, [=](int x) { return line[x].im + offset; });
  }

  Complex* scratch_of(int thread) const { return scratch_.data() + thread * scratch_size_; }
  Complex* spectrum_row(int y) const { return spectrum_.data() + y * spectrum_stride_; }

  algo::Padding padding_;
  bool gain_is_real_;
  int threads_;
  int strips_;
  std::ptrdiff_t spectrum_stride_;
  std::ptrdiff_t row_length_;     ///< A row takes this much scratch, with room to stay aligned.
  std::ptrdiff_t column_length_;  ///< A column takes this much scratch, with room to stay aligned.
  std::ptrdiff_t scratch_size_;
  std::vector<int> source_x_;
  std::vector<int> source_y_;
  Buffer<Complex> spectrum_;  ///< It holds the transforms of the image's rows.
  Buffer<Complex> scratch_;
  Buffer<Real> gain_;  ///< It lies column by column, and includes the transforms' scale.
  FftwPlan<Real> row_forward_;
  FftwPlan<Real> row_inverse_;
  FftwPlan<Real> column_forward_;
  FftwPlan<Real> column_inverse_;
};

}  // namespace

template <class Real>
auto Convolver<Real>::by_transforms(const algo::Padding& padding, Gain gain, bool gain_is_real)
    -> Method {
  return std::make_unique<FftConvolver<Real>>(padding, gain, gain_is_real);
}

template auto Convolver<float>::by_transforms(const algo::Padding&, Gain, bool) -> Method;
template auto Convolver<double>::by_transforms(const algo::Padding&, Gain, bool) -> Method;

}  // namespace fourcorner::cpu
