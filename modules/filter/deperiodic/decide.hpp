#pragma once

// Decides which waves are noise, and which are the picture.

#include "filter/deperiodic/measure.hpp"
#include "filter/network.hpp"

namespace fourcorner::filter::deperiodic {

/// Its output is the log odds that a wave is noise.
using ToneNeuron = Neuron<Evidence::count, 1>;

inline std::vector<ToneNeuron> network() {
  return {
#include "filter/deperiodic/weights.inc"
  };
}

/// A print screen is a fine, square lattice, so each of its waves has a twin at right angles.
/// The harmonics of text lines have none.
FOURCORNER_HD bool is_of_screen(const ToneSet& tones, const Wave& wave) {
  // Patterns of more than ten pixels may be things.
  if (wave.frequency() <= 0.1F) return false;
  const double tolerance = algo::square(0.03 * wave.frequency());
  for (int i = 0; i < tones.count; ++i) {
    for (int sign = -1; sign <= 1; sign += 2) {
      const Wave& other = tones.waves[i];
      if (algo::square(other.fx + sign * wave.fy) + algo::square(other.fy - sign * wave.fx) <
          tolerance)
        return true;
    }
  }
  return false;
}

/// The harmonics of one pattern are all noise or all picture, so none is likelier than the whole.
/// The network's caution is for clean pictures, and a lone wave needs less of it beside a sure one.
/// It needs more under the picture's own lattice, of which it may be a harmonic whose kin are
/// faint.
FOURCORNER_HD float log_odds_of(const ToneSet& tones, const int* kin, Grid<float> evidence,
                                const Outputs<1>* alone, int index) {
  constexpr float caution = 2.5F;
  const auto is_harmonic = [&](int i) { return kin[i] > 0 || evidence(same_direction, i) > -2; };
  float sum = 0;
  float power = 0;
  float surest = 0;
  float stronger = 0;
  for (int i = 0; i < tones.count; ++i) {
    const float weight = is_harmonic(i) ? tones.waves[i].spectral_amplitude.power() : 0;
    sum += weight * alone[i].values[0];
    power += weight;
    if (weight == 0 && i != index) surest = algo::greater(surest, alone[i].values[0]);
    if (alone[i].values[0] < 0 && weight > tones.waves[index].spectral_amplitude.power())
      ++stronger;
  }
  const float own = alone[index].values[0];
  return is_harmonic(index) ? algo::lesser(own, sum / power)
                            : own + algo::lesser(surest, caution) - std::log(1 + stronger) / 2;
}

template <class Executor>
class Judge {
 public:
  Judge(Executor& executor, const Deperiodic& filter)
      : filter_(filter), network_(executor.upload(network())) {}

  /// Gives each wave its verdict. One that is not applied loses its amplitude.
  void weigh(Executor& executor, Scene scene, ToneSet* tones) {
    const Grid<float> own = evidence_.grid();
    measure_waves(executor, scene, own);
    const ToneNeuron* const neurons = network_.data();
    Outputs<1>* const outputs = outputs_.data();
    const Thresholds thresholds = Thresholds::at(filter_.sensitivity);
    const bool takes_parts = filter_.partial;
    executor.reduce_each(
        &tones->count, max_tones, {count_, 1},
        [=] FOURCORNER_DEVICE(int index, int neuron, int /*y*/) {
          return neurons[neuron](Evidence(own, index).values);
        },
        outputs);
    executor.for_each({max_tones, 1}, [=] FOURCORNER_DEVICE(int index, int /*y*/) {
      if (index >= tones->count) return;
      Wave& wave = tones->waves[index];
      const float confidence = confidence_of(log_odds_of(*tones, scene.kin, own, outputs, index));
      wave.verdict =
          takes_parts && is_of_screen(*tones, wave) ? Verdict{} : thresholds.judge(confidence);
      if (wave.verdict.is_applied == 0) wave.amplitude = {};
      algo::add_to(tones->applied, wave.verdict.is_applied);
    });
  }

  Grid<float> evidence() const { return evidence_.grid(); }

 private:
  Deperiodic filter_;
  int count_ = static_cast<int>(network().size());
  Buffer<Executor, ToneNeuron> network_;
  GridBuffer<Executor, float> evidence_{{own_evidence, max_tones}};
  Buffer<Executor, Outputs<1>> outputs_{max_tones};
};

}  // namespace fourcorner::filter::deperiodic
