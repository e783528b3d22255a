#pragma once

#include "filter/factory.hpp"

namespace fourcorner::filter::imagej_bandpass {

struct Gain {
  FOURCORNER_HD double operator()(const ImagejBandpass& filter, double fx, double fy) const {
    const double spread = -4 * (fx * fx + fy * fy);
    return (1 - std::exp(spread * algo::square(filter.large))) *
           std::exp(spread * algo::square(filter.small));
  }
};

template <class Executor>
Factory<Executor> factory() {
  return formula<Executor, ImagejBandpass, Gain>();
}

}  // namespace fourcorner::filter::imagej_bandpass
