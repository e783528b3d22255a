#pragma once

#include "filter/factory.hpp"

namespace fourcorner::filter::highpass {

struct Gain {
  FOURCORNER_HD double operator()(const Highpass& filter, double fx, double fy) const {
    return 1 - algo::lowpass_gain(filter.shape, filter.order, filter.cutoff, fx, fy);
  }
};

template <class Executor>
Factory<Executor> factory() {
  return formula<Executor, Highpass, Gain>();
}

}  // namespace fourcorner::filter::highpass
