#pragma once

#include "filter/factory.hpp"

namespace fourcorner::filter::notch {

/// It is measured from the notch's middle, or from its line. The spectrum repeats, so a line may
/// come nearer in a neighbouring copy.
FOURCORNER_HD double squared_distance(const Notch& filter, double fx, double fy) {
  fx = algo::wrapped(fx);
  fy = algo::wrapped(fy);
  double least = fx * fx + fy * fy;
  if (filter.length == 0) return least;
  const double across = std::cos(filter.angle * algo::pi / 180);
  const double down = std::sin(filter.angle * algo::pi / 180);
  for (int row = -1; row <= 1; ++row) {
    for (int column = -1; column <= 1; ++column) {
      const double x = fx + column;
      const double y = fy + row;
      const double along =
          algo::clamp(x * across + y * down, -filter.length / 2, filter.length / 2);
      least =
          algo::lesser(least, algo::square(x - along * across) + algo::square(y - along * down));
    }
  }
  return least;
}

struct Gain {
  FOURCORNER_HD double operator()(const Notch& filter, double fx, double fy) const {
    const double plus = squared_distance(filter, fx - filter.fx, fy - filter.fy);
    const double minus = squared_distance(filter, fx + filter.fx, fy + filter.fy);
    const double scale = -1 / algo::square(filter.radius);
    return (1 - std::exp2(plus * scale)) * (1 - std::exp2(minus * scale));
  }
};

template <class Executor>
Factory<Executor> factory() {
  return formula<Executor, Notch, Gain>();
}

}  // namespace fourcorner::filter::notch
