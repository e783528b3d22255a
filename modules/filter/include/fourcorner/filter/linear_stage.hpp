#pragma once

#include <variant>

#include "fourcorner/algo/fft_size.hpp"
#include "fourcorner/algo/gain.hpp"
#include "fourcorner/filter/linear_plan.hpp"
#include "fourcorner/filter/pixel_ops.hpp"

namespace fourcorner::filter {

template <class Executor, class T>
void fill(Executor& executor, Grid<T> grid, T value) {
  executor.for_each(grid.size, [=] FOURCORNER_DEVICE(int x, int y) { grid(x, y) = value; });
}

template <class Executor, class Real, class Formula>
void multiply_gain(Executor& executor, Grid<Complex<Real>> table, Extent padded, Formula formula) {
  executor.for_each(table.size, [=] FOURCORNER_DEVICE(int x, int y) {
    const double gain = algo::gain(formula, algo::bin_frequency(x, padded.width),
                                   algo::bin_frequency(y, padded.height));
    table(x, y) = table(x, y) * static_cast<Real>(gain);
  });
}

/// The product of the plan's gains over the half spectrum.
template <class Real, class Executor>
GridBuffer<Executor, Complex<Real>> gain_table(Executor& executor, const LinearPlan& plan) {
  const Extent padded = plan.padding.padded;
  GridBuffer<Executor, Complex<Real>> table(algo::half_spectrum(padded));
  fill(executor, table.grid(), Complex<Real>{1, 0});
  for (const Filter& filter : plan.filters) {
    std::visit([&](const auto& each) { multiply_gain(executor, table.grid(), padded, each); },
               filter);
  }
  return table;
}

template <class Executor, class Real>
class LinearStage final : public Stage {
 public:
  LinearStage(Executor& executor, const LinearPlan& plan)
      : executor_(executor),
        convolver_(executor, plan.padding, gain_table<Real>(executor, plan).grid(), true),
        sum_weight_(plan.mean_weight / static_cast<double>(plan.padding.image.area())) {}

  void run(Channel in, Channel out) override {
    Offset offset;
    if (sum_weight_ != 0) {
      sum(executor_, in, sum_.data());
      offset = {sum_.data(), sum_weight_};
    }
    convolver_.apply(in, out, offset);
  }

 private:
  Executor& executor_;
  typename Executor::template Convolver<Real> convolver_;
  Buffer<Executor, double> sum_{1};
  double sum_weight_;
};

}  // namespace fourcorner::filter
