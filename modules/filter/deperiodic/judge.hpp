#pragma once

// Step 3: which waves are noise, and which are the picture. Every test is a ramp, not a switch, so
// a wave near the limit fades in and out of a video instead of flickering.

#include "algo/gain.hpp"
#include "filter/deperiodic/tone_set.hpp"

namespace fourcorner::filter::deperiodic {

/// Noise alone reaches about 15 somewhere in a large frame.
inline constexpr float usual_min_prominence = 16;
/// Patterns of more than ten pixels may be things; print screens are finer.
inline constexpr float coarse_frequency = 0.1F;

/// Interference is as strong in the calm parts of a frame, which the fit favours, as in the whole.
/// Lines of text and rows of bricks are not there at all.
FOURCORNER_HD float agreement(const Wave& wave) {
  return (wave.amplitude * wave.spectral_amplitude.conjugate()).re /
         wave.spectral_amplitude.power();
}

/// Whether a wave is the sum or difference of one of the strongest waves and another.
FOURCORNER_HD bool is_on_lattice(const ToneSet& tones, int index, Extent image) {
  const Wave& wave = tones.waves[index];
  const auto matches = [&](double fx, double fy, const Wave& other) {
    return std::abs(algo::wrapped(fx - other.fx)) * image.width < 1 &&
           std::abs(algo::wrapped(fy - other.fy)) * image.height < 1;
  };
  for (int a = 0; a < algo::lesser(tones.count, 32); ++a) {
    for (int sign = -1; sign <= 1; sign += 2) {
      const double fx = wave.fx + sign * tones.waves[a].fx;
      const double fy = wave.fy + sign * tones.waves[a].fy;
      for (int b = 0; b < tones.count; ++b) {
        if (matches(fx, fy, tones.waves[b]) || matches(-fx, -fy, tones.waves[b])) return true;
      }
    }
  }
  return false;
}

/// A print screen is a fine, square lattice, so each of its waves has a twin at right angles.
/// The harmonics of text lines have none.
FOURCORNER_HD bool is_of_screen(const ToneSet& tones, const Wave& wave) {
  if (wave.frequency() <= coarse_frequency) return false;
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

/// A wall or a tiled floor that fills the frame is everywhere too. But it is coarse, and its sharp
/// lines give it many strong harmonics in two directions. Returns its strongest wave's amplitude,
/// or 0 if there is no such thing.
FOURCORNER_HD float tiling_strength(const ToneSet& tones, const bool* on_lattice) {
  int first = 0;
  while (first < tones.count && !on_lattice[first]) ++first;
  if (first == tones.count || tones.waves[first].frequency() > coarse_frequency) return 0;
  const Wave& main = tones.waves[first];
  int harmonics = 0;
  int off_line = 0;
  for (int i = first; i < tones.count; ++i) {
    const Wave& wave = tones.waves[i];
    if (!on_lattice[i] || wave.spectral_amplitude.power() < main.spectral_amplitude.power() / 100)
      continue;
    ++harmonics;
    if (std::abs(wave.fx * main.fy - wave.fy * main.fx) > 0.1 * wave.frequency() * main.frequency())
      ++off_line;
  }
  return harmonics >= 10 && off_line >= 3 ? std::sqrt(main.spectral_amplitude.power()) : 0;
}

/// Sets each wave's confidence, and scales its amplitude by it.
template <class Executor>
void judge_waves(Executor& executor, Deperiodic filter, Extent image, bool* on_lattice,
                 ToneSet* tones) {
  const auto min_prominence = static_cast<float>(usual_min_prominence / filter.sensitivity);
  executor.for_each({max_tones, 1}, [=] FOURCORNER_DEVICE(int index, int /*y*/) {
    if (index < tones->count) on_lattice[index] = is_on_lattice(*tones, index, image);
  });
  executor.for_each({max_tones, 1}, [=] FOURCORNER_DEVICE(int index, int /*y*/) {
    if (index >= tones->count) return;
    Wave& wave = tones->waves[index];
    const bool may_be_local = filter.partial && is_of_screen(*tones, wave);
    wave.confidence = algo::ramp(wave.prominence, min_prominence, 1.5F * min_prominence) *
                      (may_be_local ? 1 : algo::ramp(agreement(wave), 0.25F, 0.5F));
    const float tiling = tiling_strength(*tones, on_lattice);
    if (tiling > 0 && (on_lattice[index] || wave.strength() < tiling / 4)) wave.confidence = 0;
    wave.amplitude = wave.amplitude * wave.confidence;
  });
}

}  // namespace fourcorner::filter::deperiodic
