#pragma once

#include "filter/factory.hpp"

namespace fourcorner::filter::blur {

struct Gain {
  FOURCORNER_HD double operator()(const Blur& filter, double fx, double fy) const {
    return algo::blur_gain(filter.sigma, fx, fy);
  }
};

template <class Executor>
Factory<Executor> factory() {
  return formula<Executor, Blur, Gain>();
}

}  // namespace fourcorner::filter::blur
