#pragma once

#include <algorithm>

#include "filter/gain_table.hpp"
#include "filter/lucy_iteration.hpp"

namespace fourcorner::filter {
namespace richardson_lucy {

struct Tally {
  SampleSums sums;

  FOURCORNER_HD Tally operator+(const Tally& other) const {
    const SampleSums& b = other.sums;
    return {{algo::lesser(sums.low, b.low), algo::greater(sums.high, b.high), sums.sum + b.sum,
             sums.count + b.count, sums.negatives + b.negatives}};
  }
};

template <class Executor, class Real>
void find_levels(Executor& executor, Grid<Real> observed, Extent image, double background,
                 Tally* tally, Levels<Real>* levels) {
  executor.reduce(
      image,
      [=] FOURCORNER_DEVICE(int x, int y) {
        const double value = observed(x, y);
        return Tally{{value, value, value, 1, value < 0 ? 1.0 : 0.0}};
      },
      tally, [=] FOURCORNER_DEVICE() { *levels = Levels<Real>::of(tally->sums, background); });
}

template <class Executor, class Real>
void conjugate(Executor& executor, Grid<Complex<Real>> table) {
  executor.for_each(table.size,
                    [=] FOURCORNER_DEVICE(int x, int y) { table(x, y) = table(x, y).conjugate(); });
}

}  // namespace richardson_lucy

template <class Executor, class Real>
class RichardsonLucyOperator final : public Operator {
 public:
  RichardsonLucyOperator(Executor& executor, const RichardsonLucy& filter, Extent size,
                         Border border)
      : RichardsonLucyOperator(executor, light_of(filter.psf), size, border) {
    filter_ = filter;
    if (filter.accelerate) before_ = GridBuffer<Executor, Real>(padding_.padded);
  }

  void run(Channel in, Channel out, OperatorContext /*context*/) override {
    extend(executor_, in, padding_, observed_.grid());
    richardson_lucy::find_levels(executor_, observed_.grid(), in.size, filter_.background,
                                 tally_.data(), levels_.data());
    const richardson_lucy::Arrays<Real> arrays{observed_.grid(),
                                               estimate_.grid(),
                                               blurred_.grid(),
                                               error_.grid(),
                                               coverage_.grid(),
                                               before_.grid(),
                                               box_,
                                               levels_.data()};
    const auto blur = [&](Grid<Real> from, Grid<Real> to, bool is_adjoint) {
      (is_adjoint ? adjoint_ : blur_).apply(Channel::of(from), Channel::of(to));
    };
    richardson_lucy::start(executor_, filter_, arrays, blur);
    richardson_lucy::iterate(executor_, filter_, arrays, blur,
                             [](double /*share*/) { return true; });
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
    richardson_lucy::mark_observed(executor, box_, error_.grid());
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
            {algo::fast_length(size.width + 2 * estimated_margin(psf.size.width, size.width)),
             algo::fast_length(size.height + 2 * estimated_margin(psf.size.height, size.height))},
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
  GridBuffer<Executor, Real> coverage_{padding_.padded};
  GridBuffer<Executor, Real> before_;
  richardson_lucy::Box box_{padding_.image, 1, padding_.padded.height};
  Buffer<Executor, richardson_lucy::Tally> tally_{1};
  Buffer<Executor, richardson_lucy::Levels<Real>> levels_{1};
  RichardsonLucy filter_;
};

}  // namespace fourcorner::filter
