#pragma once

// Lighting multiplies the scene, so in the logarithm it adds, and a high-pass takes it away.

#include "filter/linear.hpp"

namespace fourcorner::filter {
namespace flatten {

/// Added before the logarithm, to keep black finite: one level of 255, above any negative values.
FOURCORNER_HD double pedestal(const Summary& summary) {
  const double lift = algo::greater(-summary.low, 0.0);
  return summary.high + lift > 0 ? lift + (summary.high + lift) / 255 : lift + 1;
}

template <class Executor, class Real>
void take_logarithm(Executor& executor, Grid<Real> image, const Summary* summary) {
  executor.for_each(image.size, [=] FOURCORNER_DEVICE(int x, int y) {
    image(x, y) = std::log(image(x, y) + static_cast<Real>(pedestal(*summary)));
  });
}

/// Ink is so dark in the logarithm that it would pass for shade, and get a halo.
template <class Executor, class Real>
void lift_ink(Executor& executor, Grid<Real> logarithm, Grid<Real> lighting, Grid<Real> lifted) {
  executor.for_each(logarithm.size, [=] FOURCORNER_DEVICE(int x, int y) {
    lifted(x, y) = algo::greater(logarithm(x, y), lighting(x, y) - static_cast<Real>(0.25));
  });
}

template <class Executor, class Real>
void relight(Executor& executor, Grid<Real> logarithm, Grid<Real> lighting, Offset mean,
             const Summary* summary) {
  executor.for_each(logarithm.size, [=] FOURCORNER_DEVICE(int x, int y) {
    const Real even = logarithm(x, y) - lighting(x, y) + static_cast<Real>(mean.value(0));
    logarithm(x, y) = std::exp(even) - static_cast<Real>(pedestal(*summary));
  });
}

}  // namespace flatten

template <class Executor, class Real>
class FlattenOperator final : public Operator {
 public:
  // Zeros outside would read as darkness there, and brighten the edges.
  FlattenOperator(Executor& executor, const Flatten& filter, Extent size, Border border)
      : executor_(executor),
        blur_(executor, plan_linear({Blur{filter.sigma}}, size,
                                    border == Border::zero ? Border::reflect : border)),
        image_(size),
        lighting_(size),
        lifted_(size) {}

  void run(Channel in, Channel out, OperatorContext context) override {
    summarise(executor_, in, summary_.data());
    convert(executor_, in, image_.channel());
    flatten::take_logarithm(executor_, image_.grid(), summary_.data());
    blur_.run(image_.channel(), lighting_.channel(), context);
    flatten::lift_ink(executor_, image_.grid(), lighting_.grid(), lifted_.grid());
    blur_.run(lifted_.channel(), lighting_.channel(), context);
    sum(executor_, lighting_.channel(), lighting_sum_.data());
    const Offset mean{lighting_sum_.data(), 1 / static_cast<double>(in.size.area())};
    flatten::relight(executor_, image_.grid(), lighting_.grid(), mean, summary_.data());
    convert(executor_, image_.channel(), out);
  }

 private:
  Executor& executor_;
  LinearOperator<Executor, Real> blur_;
  GridBuffer<Executor, Real> image_;
  GridBuffer<Executor, Real> lighting_;
  GridBuffer<Executor, Real> lifted_;
  Buffer<Executor, Summary> summary_{1};
  Buffer<Executor, double> lighting_sum_{1};
};

}  // namespace fourcorner::filter
