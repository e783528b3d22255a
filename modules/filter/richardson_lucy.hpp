#pragma once

// Richardson-Lucy deconvolution in which the margin is unknown, not assumed: the estimate extends
// beyond the image, and only the pixels inside it count as evidence. That leaves no ringing.

#include <algorithm>

#include "filter/gain_table.hpp"

namespace fourcorner::filter {
namespace richardson_lucy {

/// The method needs values that are not negative, so an image that has some is lifted.
FOURCORNER_HD double lift(const Summary& summary) { return algo::greater(-summary.low, 0.0); }

template <class Executor, class Real>
void add_lift(Executor& executor, Grid<Real> grid, const Summary* summary, Real sign) {
  executor.for_each(grid.size, [=] FOURCORNER_DEVICE(int x, int y) {
    grid(x, y) += sign * static_cast<Real>(lift(*summary));
  });
}

template <class Executor, class Real>
void mark_image(Executor& executor, Grid<Real> grid, Extent image) {
  executor.for_each(grid.size, [=] FOURCORNER_DEVICE(int x, int y) {
    grid(x, y) = x < image.width && y < image.height ? 1 : 0;
  });
}

template <class Executor, class Real>
void conjugate(Executor& executor, Grid<Complex<Real>> table) {
  executor.for_each(table.size,
                    [=] FOURCORNER_DEVICE(int x, int y) { table(x, y) = table(x, y).conjugate(); });
}

/// Turns the blurred estimate into its relative error.
template <class Executor, class Real>
void compare(Executor& executor, Grid<Real> observed, Extent image, const Summary* summary,
             Grid<Real> blurred) {
  executor.for_each(blurred.size, [=] FOURCORNER_DEVICE(int x, int y) {
    // Below this, the blurred value is the transform's rounding.
    const auto floor = static_cast<Real>(1e-6 * (summary->high + lift(*summary)));
    const bool counts = x < image.width && y < image.height && floor > 0;
    blurred(x, y) = counts ? observed(x, y) / algo::greater(blurred(x, y), floor) - 1 : 0;
  });
}

template <class Executor, class Real>
void correct(Executor& executor, Grid<Real> error, Grid<Real> coverage, Grid<Real> estimate) {
  executor.for_each(estimate.size, [=] FOURCORNER_DEVICE(int x, int y) {
    // Points that the image hardly sees move slowly, or they would follow its noise.
    const Real step = error(x, y) / algo::greater(coverage(x, y), static_cast<Real>(0.2));
    estimate(x, y) = algo::greater<Real>(estimate(x, y), 0) * algo::greater<Real>(1 + step, 0);
  });
}

}  // namespace richardson_lucy

template <class Executor, class Real>
class RichardsonLucyOperator final : public Operator {
 public:
  RichardsonLucyOperator(Executor& executor, const RichardsonLucy& filter, Extent size,
                         Border border)
      : RichardsonLucyOperator(executor, light_of(filter.psf), size, border) {
    iterations_ = filter.iterations;
  }

  void run(Channel in, Channel out, OperatorContext /*context*/) override {
    summarise(executor_, in, summary_.data());
    extend(executor_, in, padding_, observed_.grid());
    richardson_lucy::add_lift(executor_, observed_.grid(), summary_.data(), Real{1});
    // This is what the first iteration makes of a flat start.
    adjoint_.apply(observed_.channel(), estimate_.channel());
    for (int iteration = 1; iteration < iterations_; ++iteration) {
      blur_.apply(estimate_.channel(), blurred_.channel());
      richardson_lucy::compare(executor_, observed_.grid(), in.size, summary_.data(),
                               blurred_.grid());
      adjoint_.apply(blurred_.channel(), error_.channel());
      richardson_lucy::correct(executor_, error_.grid(), coverage_.grid(), estimate_.grid());
    }
    richardson_lucy::add_lift(executor_, estimate_.grid(), summary_.data(), Real{-1});
    convert(executor_, cropped(estimate_.grid(), out.size), out);
  }

 private:
  using Convolver = typename Executor::template Convolver<Real>;

  RichardsonLucyOperator(Executor& executor, const Taps& psf, Extent size, Border border)
      : executor_(executor),
        padding_(padding_for(psf, size, border)),
        blur_(executor, circular(padding_.padded),
              transfer(executor, psf, padding_.padded, false).grid(), false),
        adjoint_(executor, circular(padding_.padded),
                 transfer(executor, psf, padding_.padded, true).grid(), false) {
    richardson_lucy::mark_image(executor, error_.grid(), size);
    adjoint_.apply(error_.channel(), coverage_.channel());
  }

  /// A measured PSF dips below zero where its background was subtracted; light does not.
  static Taps light_of(const Psf& psf) {
    Taps taps = taps_of(psf);
    for (double& value : taps.values) value = std::max(value, 0.0);
    taps.normalise();
    return taps;
  }

  static algo::Padding padding_for(const Taps& psf, Extent size, Border border) {
    if (border == Border::wrap) return circular(size);
    // A margin of zeros could never be corrected, since each step multiplies.
    return {size,
            {algo::fast_length(size.width + 2 * psf.size.width),
             algo::fast_length(size.height + 2 * psf.size.height)},
            border == Border::zero ? Border::reflect : border};
  }

  static GainTable<Executor, Real> transfer(Executor& executor, const Taps& psf, Extent padded,
                                            bool flipped) {
    auto table = transfer_function<Real>(executor, psf, padded);
    if (flipped) richardson_lucy::conjugate(executor, table.grid());
    return table;
  }

  Executor& executor_;
  algo::Padding padding_;
  Convolver blur_;
  Convolver adjoint_;
  GridBuffer<Executor, Real> observed_{padding_.padded};
  GridBuffer<Executor, Real> estimate_{padding_.padded};
  GridBuffer<Executor, Real> blurred_{padding_.padded};
  GridBuffer<Executor, Real> error_{padding_.padded};
  /// How much of each point's light the image sees.
  GridBuffer<Executor, Real> coverage_{padding_.padded};
  Buffer<Executor, Summary> summary_{1};
  int iterations_ = 0;
};

}  // namespace fourcorner::filter
