#pragma once

#include "filter/factory.hpp"

namespace fourcorner::filter::bandpass {

struct Gain {
  FOURCORNER_HD double operator()(const Bandpass& filter, double fx, double fy) const {
    return algo::band_gain(filter, fx, fy);
  }
};

template <class Executor>
Factory<Executor> factory() {
  return formula<Executor, Bandpass, Gain>();
}

}  // namespace fourcorner::filter::bandpass
