#pragma once

// Turns the evidence along one direction into a verdict, and into what kind of stripes they are.

#include "filter/destripe/graph_paper.hpp"
#include "filter/destripe/measure.hpp"
#include "filter/destripe/steps.hpp"
#include "filter/network.hpp"

namespace fourcorner::filter::destripe {

/// Its outputs are the log odds of stripes, how far they are fixed, how far they fade, and the
/// logarithm of their width.
using StripeNeuron = Neuron<Evidence::count, 4>;

inline std::vector<StripeNeuron> network() {
  return {
#include "filter/destripe/weights.inc"
  };
}

struct Decision {
  Verdict verdict{};
  int has_fixed = 0;
  int has_streaks = 0;
  float strength = 1;  ///< It is the stated one, or more for wide bands.
};

FOURCORNER_HD Decision decide(const Outputs<4>& outputs, Trust trust, Thresholds thresholds,
                              StripeModel model, float strength) {
  const auto [log_odds, fixed, fades, log_width] = outputs.values;
  const bool is_automatic = model == StripeModel::automatic;
  const bool has_streaks = is_automatic ? fades > 0.5F : model == StripeModel::streak;
  const bool has_fixed = !has_streaks || (is_automatic && fixed > 0.5F);
  return {thresholds.judge(trust.share * confidence_of(log_odds)), has_fixed ? 1 : 0,
          has_streaks ? 1 : 0,
          has_streaks ? strength : strength * (1 + 4 * algo::ramp(std::exp(log_width), 1.5F, 3.F))};
}

/// Measures along a direction, and decides.
template <class Executor>
class Judge {
 public:
  Judge(Executor& executor, const Destripe& filter, Extent size)
      : filter_(filter), measure_(size), network_(executor.upload(network())) {}

  /// With a `joint` decision for all colours, a colour is spared only if it is far less sure.
  void weigh(Executor& executor, const Workspace& work, const Direction* direction,
             const Trust* trust, const Decision* joint, Decision* decision) {
    const Comparison* const comparisons =
        measure_.along(executor, work.image, work.weights.data, work.slant, work.scale);
    const StripeNeuron* const neurons = network_.data();
    Outputs<4>* const outputs = outputs_.data();
    const Thresholds thresholds = Thresholds::at(filter_.sensitivity);
    const StripeModel model = filter_.model;
    const auto strength = static_cast<float>(filter_.strength);
    executor.reduce(
        {count_, 1},
        [=] FOURCORNER_DEVICE(int index, int /*y*/) {
          return neurons[index](evidence_of(comparisons, *direction).values);
        },
        outputs,
        [=] FOURCORNER_DEVICE() {
          const Decision own = decide(*outputs, *trust, thresholds, model, strength);
          *decision = own;
          if (joint != nullptr) decision->verdict = joint->verdict;
          const bool is_spared =
              joint != nullptr && own.verdict.confidence < joint->verdict.confidence / 3;
          if (is_spared || direction->is_worth_a_look == 0) decision->verdict = {0, 0};
        });
  }

 private:
  Destripe filter_;
  Measure<Executor> measure_;
  int count_ = static_cast<int>(network().size());
  Buffer<Executor, StripeNeuron> network_;
  Buffer<Executor, Outputs<4>> outputs_{1};
};

}  // namespace fourcorner::filter::destripe
