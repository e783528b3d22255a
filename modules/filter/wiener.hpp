#pragma once

#include "filter/linear.hpp"

namespace fourcorner::filter {

/// Linear filters of which one is a Wiener filter.
///
/// A mirrored margin is blurred the wrong way, and has a kink at the edge. No scene gives that, and
/// undoing the blur turns it into ringing. So the margin is first made into something that the PSF
/// could have produced: the array is projected onto such images, and the known pixels are put back.
template <class Executor, class Real>
class WienerOperator final : public Operator {
 public:
  WienerOperator(Executor& executor, const LinearPlan& plan)
      : executor_(executor),
        padding_(plan.padding),
        projector_(executor, circular(padding_.padded), projection(executor, plan).grid(), true),
        filters_(executor, on_padded_array(plan)),
        extended_(padding_.padded),
        result_(padding_.padded) {}

  void run(Channel in, Channel out, OperatorContext /*context*/) override {
    extend(executor_, in, padding_, extended_.grid());
    for (int round = 0; round < rounds; ++round) {
      projector_.apply(extended_.channel(), result_.channel());
      convert(executor_, in, cropped(result_.grid(), in.size));
      std::swap(extended_, result_);
    }
    filters_.apply(extended_.channel(), result_.channel(), in);
    convert(executor_, cropped(result_.grid(), out.size), out);
  }

 private:
  // A softer projection than the filter's own settles in fewer rounds.
  static constexpr double projection_noise = 0.03;
  static constexpr int rounds = 6;

  static GainTable<Executor, Real> projection(Executor& executor, const LinearPlan& plan) {
    auto table = unit_gain<Real>(executor, plan.padding.padded);
    for (const Filter& filter : plan.filters) {
      if (const auto* wiener = std::get_if<Wiener>(&filter)) {
        multiply_by_taps(executor, table.grid(), plan.padding.padded, taps_of(wiener->psf),
                         KernelUse::project, projection_noise);
      }
    }
    return table;
  }

  static LinearPlan on_padded_array(LinearPlan plan) {
    plan.padding = circular(plan.padding.padded);
    return plan;
  }

  Executor& executor_;
  algo::Padding padding_;
  typename Executor::template Convolver<Real> projector_;
  LinearOperator<Executor, Real> filters_;
  GridBuffer<Executor, Real> extended_;
  GridBuffer<Executor, Real> result_;
};

}  // namespace fourcorner::filter
