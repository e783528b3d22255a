#pragma once

#include "filter/factory.hpp"

namespace fourcorner::filter::bandstop {

struct Gain {
  FOURCORNER_HD double operator()(const Bandstop& filter, double fx, double fy) const {
    return 1 - algo::band_gain(filter, fx, fy);
  }
};

template <class Executor>
Factory<Executor> factory() {
  return formula<Executor, Bandstop, Gain>();
}

}  // namespace fourcorner::filter::bandstop
