#pragma once

#include "filter/factory.hpp"

namespace fourcorner::filter::sharpen {

struct Gain {
  FOURCORNER_HD double operator()(const Sharpen& filter, double fx, double fy) const {
    return 1 + filter.amount * (1 - algo::blur_gain(filter.sigma, fx, fy));
  }
};

template <class Executor>
Factory<Executor> factory() {
  return formula<Executor, Sharpen, Gain>();
}

}  // namespace fourcorner::filter::sharpen
