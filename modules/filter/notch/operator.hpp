#pragma once

#include "filter/factory.hpp"

namespace fourcorner::filter::notch {

struct Gain {
  FOURCORNER_HD double operator()(const Notch& filter, double fx, double fy) const {
    using algo::square, algo::wrapped;
    const double plus = square(wrapped(fx - filter.fx)) + square(wrapped(fy - filter.fy));
    const double minus = square(wrapped(fx + filter.fx)) + square(wrapped(fy + filter.fy));
    const double scale = -1 / square(filter.radius);
    return (1 - std::exp2(plus * scale)) * (1 - std::exp2(minus * scale));
  }
};

template <class Executor>
Factory<Executor> factory() {
  return formula<Executor, Notch, Gain>();
}

}  // namespace fourcorner::filter::notch
