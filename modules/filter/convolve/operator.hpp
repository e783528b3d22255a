#pragma once

#include "filter/factory.hpp"

namespace fourcorner::filter::convolve {

template <class Executor>
VolumeOperator for_volume(Executor& /*executor*/, const VolumeBlock& block) {
  return [block](const SampleSums& /*sums*/, const auto& /*goes_on*/) {
    block.extend(block.observed, block.plan.border);
    block.convolve(block.observed, block.result, {VolumeGain::Use::convolve});
    return true;
  };
}

template <class Executor>
Factory<Executor> factory() {
  return {nullptr, for_volume<Executor>};
}

}  // namespace fourcorner::filter::convolve
