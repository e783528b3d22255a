#pragma once

// Measures what tells interference from a scene's own waves. It has one sharp frequency, and is as
// strong in the calm parts of a frame as in the busy ones. Lines of text and rows of bricks are
// missing there, spread with the perspective, and bring a ridge and strong harmonics with them.

#include "algo/gain.hpp"
#include "filter/deperiodic/find_peaks.hpp"
#include "filter/deperiodic/refine.hpp"

namespace fourcorner::filter::deperiodic {

/// How much of the wave that the whole frame shows is also in its calm parts.
FOURCORNER_HD float agreement(const Wave& wave) {
  return (wave.amplitude * wave.spectral_amplitude.conjugate()).re /
         wave.spectral_amplitude.power();
}

/// Counts the ways in which one of the eight strongest waves leads from a wave to another.
template <class Executor>
void count_kin(Executor& executor, const ToneSet* tones, Extent image, int* kin) {
  executor.reduce_each(
      &tones->count, max_tones, {max_tones, 1},
      [=] FOURCORNER_DEVICE(int index, int other, int /*y*/) {
        const Wave* const waves = tones->waves;
        int count = 0;
        for (int step = 0; step < algo::lesser(tones->count, 8) && other < tones->count; ++step) {
          for (int signs = 0; signs < 4; ++signs) {
            const double a = signs % 2 == 0 ? 1 : -1;
            const double b = signs < 2 ? 1 : -1;
            const double fx = waves[index].fx + a * waves[step].fx + b * waves[other].fx;
            const double fy = waves[index].fy + a * waves[step].fy + b * waves[other].fy;
            count += std::abs(algo::wrapped(fx)) * image.width < 1 &&
                             std::abs(algo::wrapped(fy)) * image.height < 1
                         ? 1
                         : 0;
          }
        }
        return count;
      },
      kin);
}

/// The numbers of one wave, each of which a thread works out.
inline constexpr int own_evidence = 35;
/// This one tells how strong the other waves in its direction are.
inline constexpr int same_direction = 31;

struct Scene {
  SpectrumView spectrum;
  const ToneSet* tones;
  const int* kin;
  const double* total_energy;
  const WeightMoments* weights;
  const int* skipped;
};

/// The spectrum's power at six points on a line through a wave, over the wave's own.
FOURCORNER_HD float level_beside(const SpectrumView& spectrum, const Wave& wave, Complex<float> way,
                                 float cycles) {
  float sum = 0;
  for (int i = 0; i < 6; ++i) {
    const float distance =
        (i % 2 == 0 ? cycles : -cycles) * (1 + 0.2F * static_cast<float>(i >> 1));
    sum += std::log(
        spectrum.power_at(wave.fx + way.re * distance / static_cast<float>(spectrum.image.width),
                          wave.fy + way.im * distance / static_cast<float>(spectrum.image.height)) /
            wave.spectral_amplitude.power() +
        1e-6F);
  }
  return sum / 6;
}

/// The most power near a frequency, over a wave's own.
FOURCORNER_HD float level_near(const SpectrumView& spectrum, const Wave& wave, double fx,
                               double fy) {
  float most = 0;
  for (int i = 0; i < 9; ++i) {
    const int row = i / 3;
    most = algo::greater(most, spectrum.power_at(fx + (i % 3 - 1.0) / spectrum.padded.width,
                                                 fy + (row - 1.0) / spectrum.padded.height));
  }
  return std::log(most / wave.spectral_amplitude.power() + 1e-5F);
}

/// The power of the other waves whose direction differs by that much, over a wave's own.
FOURCORNER_HD float level_turned(const ToneSet& tones, int index, float degrees) {
  const Wave& wave = tones.waves[index];
  const float cosine = algo::phasor(degrees / 360).re;
  const float sine = algo::phasor(degrees / 360).im;
  const auto fx = static_cast<float>(wave.fx);
  const auto fy = static_cast<float>(wave.fy);
  float power = 0;
  for (int i = 0; i < tones.count; ++i) {
    const Wave& other = tones.waves[i];
    const float along =
        std::abs(fx * static_cast<float>(other.fx) + fy * static_cast<float>(other.fy));
    const float across =
        std::abs(fx * static_cast<float>(other.fy) - fy * static_cast<float>(other.fx));
    if (i != index && std::abs(across * cosine - along * sine) < 0.02F * (along + across))
      power += other.spectral_amplitude.power();
  }
  return std::log(power / wave.spectral_amplitude.power() + 1e-3F);
}

FOURCORNER_HD float evidence_of(const Scene& scene, int index, int number) {
  const SpectrumView& spectrum = scene.spectrum;
  const Wave& wave = scene.tones->waves[index];
  const auto area = static_cast<float>(spectrum.image.area());
  const auto log_of = [](double value) { return std::log(static_cast<float>(value) + 1e-8F); };
  const auto across = static_cast<float>(wave.fx * spectrum.image.width);
  const auto down = static_cast<float>(wave.fy * spectrum.image.height);
  const float cycles = std::sqrt(across * across + down * down);
  if (number < 12) {
    // It looks at four distances, in three directions from the one in which the wave lies.
    const int way = number / 4;
    const Complex<float> turn =
        algo::phasor(way / 8.0) * Complex<float>{across / cycles, down / cycles};
    return level_beside(spectrum, wave, turn, 1.25F * static_cast<float>(2 << (number % 4)));
  }
  switch (number - 12) {
    case 0: return level_near(spectrum, wave, 2 * wave.fx, 2 * wave.fy);
    case 1: return level_near(spectrum, wave, 3 * wave.fx, 3 * wave.fy);
    case 2: return level_near(spectrum, wave, wave.fx / 2, wave.fy / 2);
    case 3: return level_near(spectrum, wave, wave.fy, -wave.fx);
    case 4: return log_of(wave.prominence + min_prominence / 2);
    case 5: return algo::clamp(agreement(wave), -0.5F, 2.F);
    case 6:
      return algo::lesser(std::sqrt((wave.amplitude - wave.spectral_amplitude).power() /
                                    wave.spectral_amplitude.power()),
                          2.F);
    case 7: return wave.absent;
    case 8: return wave.absent_anywhere;
    case 9: return wave.misfit;
    case 10: return log_of(wave.spectral_amplitude.power());
    case 11: return log_of(algo::greater(wave.frequency(), 0.02F));
    case 12: return 1 / std::sqrt(cycles);
    case 13: return 1 / (1 + algo::square(algo::lesser(std::abs(across), std::abs(down))));
    case 14: return log_of(1 + scene.kin[index]);
    case 15: return log_of(scene.tones->count);
    case 16: return log_of(*scene.total_energy / area);
    case 17: return log_of(scene.weights->one / area + 1e-3);
    case 18: return static_cast<float>(*scene.skipped) / area;
    case same_direction - 12: return level_turned(*scene.tones, index, 0);
    case 20: return level_turned(*scene.tones, index, 60);
    case 21: return level_turned(*scene.tones, index, 90);
    // Interference lies on a scene, and cloth or a crystal leaves none behind.
    default:
      return log_of(scene.weights->bb / scene.weights->one -
                    algo::square(scene.weights->b / scene.weights->one) + 1e-5);
  }
}

/// Each row is a wave's own evidence.
template <class Executor>
void measure_waves(Executor& executor, Scene scene, Grid<float> evidence) {
  executor.for_each({max_tones, own_evidence}, 16, [=] FOURCORNER_DEVICE(int index, int number) {
    if (index < scene.tones->count) evidence(number, index) = evidence_of(scene, index, number);
  });
}

/// A weak wave stands or falls with the strongest, so it is judged by the evidence of both.
struct Evidence {
  static constexpr int count = 2 * own_evidence;
  float values[count];

  FOURCORNER_HD Evidence(Grid<float> own, int index) {
    for (int i = 0; i < count; ++i) values[i] = own(i % own_evidence, i < own_evidence ? index : 0);
  }
};

}  // namespace fourcorner::filter::deperiodic
