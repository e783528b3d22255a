#pragma once

// Tones a few bins apart hide each other, since each is the other's background.
// Once the known ones are subtracted, the spectrum that is left shows the rest.

#include "filter/deperiodic/measure.hpp"

namespace fourcorner::filter::deperiodic {

/// Whether `other` can have hidden `wave`. The harmonics of text lines lie close together too, but
/// they are uneven over the frame.
FOURCORNER_HD bool hides(const Wave& other, const Wave& wave, Extent padded) {
  const auto is_near = [&](double sign) {
    return std::abs(algo::wrapped(wave.fx - sign * other.fx)) * padded.width < neighbourhood_bins &&
           std::abs(algo::wrapped(wave.fy - sign * other.fy)) * padded.height < neighbourhood_bins;
  };
  return agreement(other) > 0.7F && (is_near(1) || is_near(-1));
}

FOURCORNER_HD float prominence_over(const SpectrumView& residual, const Wave& wave) {
  const Peak peak{static_cast<int>(std::rint(wave.fx * residual.padded.width)),
                  static_cast<int>(std::rint(wave.fy * residual.padded.height)),
                  wave.spectral_amplitude.power() / 4, 0};
  float background = 0;
  for (int direction = 0; direction < directions; ++direction)
    background = algo::greater(background, relative_background(residual, peak, direction));
  return 1 / background;
}

/// Adds those of the residual's waves that lie next to a known one.
template <class Executor>
void add_neighbours(Executor& executor, SpectrumView residual, const ToneSet* found,
                    ToneSet* tones) {
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
    for (int i = 0; i < algo::lesser(found->count, max_lone_tones); ++i) {
      bool is_near = false;
      for (int known = 0; known < tones->lone; ++known)
        is_near |= hides(tones->waves[known], found->waves[i], residual.padded);
      if (is_near) tones->waves[tones->count++] = found->waves[i];
    }
    Wave* const waves = tones->waves;
    for (int index = 0; index < tones->lone; ++index) {
      Wave& wave = waves[index];
      bool has_neighbour = false;
      for (int other = 0; other < tones->count; ++other)
        has_neighbour |= other != index && hides(waves[other], wave, residual.padded);
      if (!has_neighbour) continue;
      wave.prominence = algo::greater(wave.prominence, prominence_over(residual, wave));
      tones->crowded = tones->count;
    }
    for (int i = tones->lone; i < tones->crowded; ++i) {
      const Wave added = waves[i];
      int place = i;
      for (; place > 0 && waves[place - 1].strength() < added.strength(); --place)
        waves[place] = waves[place - 1];
      waves[place] = added;
    }
  });
}

}  // namespace fourcorner::filter::deperiodic
