#pragma once

// The automatic filters weigh their evidence with small networks. training/ fits the weights.

#include "filter/filter_log.hpp"

namespace fourcorner::filter {

template <int Count>
struct Outputs {
  float values[Count] = {};

  FOURCORNER_HD Outputs operator+(Outputs other) const {
    for (int i = 0; i < Count; ++i) other.values[i] += values[i];
    return other;
  }
};

/// A network is one layer of these rectified neurons, and gives the sum of what they give.
template <int InputCount, int OutputCount>
struct Neuron {
  float weights[InputCount];
  float bias;
  float shares[OutputCount];

  FOURCORNER_HD Outputs<OutputCount> operator()(const float* evidence) const {
    float sum = bias;
    for (int i = 0; i < InputCount; ++i) sum += weights[i] * evidence[i];
    Outputs<OutputCount> outputs;
    for (int i = 0; i < OutputCount; ++i) outputs.values[i] = shares[i] * algo::greater(sum, 0.F);
    return outputs;
  }
};

FOURCORNER_HD float confidence_of(float log_odds) { return 1 / (1 + std::exp(-log_odds)); }

/// What becomes of a finding, by its confidence.
struct Thresholds {
  float applied;
  float reported;

  /// The usual sensitivity of 1 applies from a half on.
  static Thresholds at(double sensitivity) {
    const auto applied = static_cast<float>(std::pow(0.5, sensitivity * sensitivity));
    return {applied, algo::lesser(applied, 0.5F) / 3};
  }
  FOURCORNER_HD Verdict judge(float confidence) const {
    return {confidence, confidence >= applied ? 1 : 0};
  }
};

}  // namespace fourcorner::filter
