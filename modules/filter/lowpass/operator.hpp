#pragma once

#include "filter/factory.hpp"

namespace fourcorner::filter::lowpass {

struct Gain {
  FOURCORNER_HD double operator()(const Lowpass& filter, double fx, double fy) const {
    return algo::lowpass_gain(filter.shape, filter.order, filter.cutoff, fx, fy);
  }
};

template <class Executor>
Factory<Executor> factory() {
  return formula<Executor, Lowpass, Gain>();
}

}  // namespace fourcorner::filter::lowpass
