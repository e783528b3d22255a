#include <algorithm>
#include <array>
#include <vector>

#include "cpu/filter/convolver.hpp"
#include "cpu/filter/sample_rows.hpp"
#include "cpu/filter/weighted_sum.hpp"
#include "cpu/runtime/buffer.hpp"
#include "cpu/runtime/clones.hpp"
#include "cpu/runtime/parallel.hpp"

namespace fourcorner::cpu {
namespace {

template <class Real>
constexpr int block = weighted_sum_block / sizeof(Real);

template <class Real>
int radius_of(const std::vector<Real>& taps) {
  return static_cast<int>(taps.size()) - 1;
}

/// Convolves along the rows and then down the columns. It sees the margin that a transform would.
template <class Real>
class SeparableConvolver final : public ConvolutionMethod<Real> {
 public:
  SeparableConvolver(const algo::Padding& padding, const SeparableKernel& kernel)
      : padding_(padding),
        taps_x_(kernel.along_x.begin(), kernel.along_x.end()),
        taps_y_(kernel.along_y.begin(), kernel.along_y.end()),
        threads_(threads_for(padding.image.area())),
        stride_(spread(algo::round_up(padding.image.width, block<Real>), 64 / sizeof(Real))),
        // The first pass needs a padded line, and the second a line and a row of samples.
        scratch_size_(3 * stride_ + algo::round_up(2 * radius_of(taps_x_), block<Real>)),
        rows_(stride_ * (padding.image.height + 1)),
        scratch_(scratch_size_ * threads_) {
    const int height = padding.image.height;
    std::fill_n(row(height), stride_, Real{0});
    std::fill_n(scratch_.data(), scratch_size_ * threads_, Real{0});
    for (int y = -radius_of(taps_y_); y < height + radius_of(taps_y_); ++y) {
      const int source = padding.source_y(algo::modulo(y, padding.padded.height));
      extended_rows_.push_back(row(source == algo::outside ? height : source));
    }
  }

  void apply(algo::Channel in, algo::Channel out, Real added) override {
    in.visit([&](auto plane) {
      parallel_for(plane.size.height, threads_,
                   [&](int y, int thread) { along_row(plane, y, scratch_of(thread)); });
    });
    out.visit([&](auto plane) {
      parallel_for(plane.size.height, threads_,
                   [&](int y, int thread) { down_columns(plane, y, added, scratch_of(thread)); });
    });
  }

 private:
  template <class Sample>
  FOURCORNER_WIDE_VECTORS void along_row(algo::Plane<Sample> in, int y, Real* scratch) {
    const int width = in.size.width;
    const int radius = radius_of(taps_x_);
    Real* const line = scratch + radius;
    const Sample* __restrict const samples = in.row(y);
    with_stride(in.pixel_stride, [&](auto stride) {
      for (int x = 0; x < width; ++x) line[x] = static_cast<Real>(samples[x * stride]);
    });
    for (int k = 1; k <= radius; ++k) {
      for (const int x : {-k, width - 1 + k}) {
        const int source = padding_.source_x(algo::modulo(x, padding_.padded.width));
        line[x] = source == algo::outside ? 0 : line[source];
      }
    }
    std::array<const Real*, 2 * SeparableKernel::max_radius + 1> shifted;
    for (int i = 0; i <= 2 * radius; ++i) shifted[i] = scratch + i;
    weighted_sum(taps_x_, &shifted[radius], width, row(y));
  }

  template <class Sample>
  FOURCORNER_WIDE_VECTORS void down_columns(algo::Plane<Sample> out, int y, Real added,
                                            Real* scratch) {
    weighted_sum(taps_y_, &extended_rows_[radius_of(taps_y_) + y], out.size.width, scratch);
    store_row(out, y, scratch + stride_, [=](int x) { return scratch[x] + added; });
  }

  Real* scratch_of(int thread) const { return scratch_.data() + thread * scratch_size_; }
  Real* row(int y) const { return rows_.data() + y * stride_; }

  algo::Padding padding_;
  std::vector<Real> taps_x_;
  std::vector<Real> taps_y_;
  int threads_;
  std::ptrdiff_t stride_;
  std::ptrdiff_t scratch_size_;
  Buffer<Real> rows_;  ///< It holds the image after the first pass, and then a row of zeros.
  Buffer<Real> scratch_;
  std::vector<const Real*> extended_rows_;  ///< They reach one radius above and below the image.
};

}  // namespace

template <class Real>
auto Convolver<Real>::by_kernel(const algo::Padding& padding, const SeparableKernel& kernel)
    -> Method {
  return std::make_unique<SeparableConvolver<Real>>(padding, kernel);
}

template auto Convolver<float>::by_kernel(const algo::Padding&, const SeparableKernel&) -> Method;
template auto Convolver<double>::by_kernel(const algo::Padding&, const SeparableKernel&) -> Method;

}  // namespace fourcorner::cpu
