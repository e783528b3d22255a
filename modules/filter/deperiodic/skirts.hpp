#pragma once

// Step 5: a pattern whose strength varies over the frame, as a halftone's does with the picture,
// leaves a skirt round each peak. Each skirt gets a notch of its own width.

#include "algo/atomics.hpp"
#include "algo/gain.hpp"
#include "filter/deperiodic/judge.hpp"

namespace fourcorner::filter::deperiodic {

inline constexpr int rings = 12;
inline constexpr int sectors = 4;

struct RingRadii {
  float inner;
  float outer;

  FOURCORNER_HD RingRadii(const Wave& wave, Extent image)
      : inner(2.F / static_cast<float>(algo::lesser(image.width, image.height))),
        outer(algo::lesser(0.45F * wave.frequency(), 0.12F)) {}
  FOURCORNER_HD float at(int ring) const {
    return inner * std::pow(outer / inner, static_cast<float>(ring) / (rings - 1));
  }
};

/// The mean log power on two opposite eighths of a ring round a wave.
FOURCORNER_HD float sector_level(const SpectrumView& spectrum, const Wave& wave, int ring,
                                 int sector) {
  constexpr int samples = 6;
  const float radius = RingRadii(wave, spectrum.image).at(ring);
  float sum = 0;
  for (int i = 0; i < 2 * samples; ++i) {
    const int half_turns = i / samples;
    const Complex<float> offset =
        algo::phasor((sector + (i % samples - 2.5) / samples) / (2 * sectors) + 0.5 * half_turns) *
        radius;
    sum += std::log(
        1e-30F + spectrum.power(
                     static_cast<int>(std::rint((wave.fx + offset.re) * spectrum.padded.width)),
                     static_cast<int>(std::rint((wave.fy + offset.im) * spectrum.padded.height))));
  }
  return sum / (2 * samples);
}

/// `levels` holds each ring's sectors.
FOURCORNER_HD float skirt_radius(const float* levels, const RingRadii& radii, bool is_screen) {
  if (radii.outer < 2 * radii.inner) return 0;
  const auto mean = [&](int first_ring, int count, int first_sector, int sector_count) {
    float sum = 0;
    for (int ring = first_ring; ring < first_ring + count; ++ring) {
      for (int sector = first_sector; sector < first_sector + sector_count; ++sector)
        sum += levels[ring * sectors + sector];
    }
    return sum / static_cast<float>(count * sector_count);
  };
  const float floor = mean(rings - 3, 3, 0, sectors);
  // A lone tone may just sit on one of the picture's ridges, so its skirt must fall off all round.
  float least_drop = FLT_MAX;
  for (int sector = 0; sector < sectors; ++sector) {
    least_drop = algo::lesser(least_drop, mean(0, 4, sector, 1) - mean(rings - 3, 3, sector, 1));
  }
  const float certainty = is_screen ? algo::ramp(mean(0, 4, 0, sectors) - floor, 0.5F, 1.2F)
                                    : algo::ramp(least_drop, 3.F, 4.F);
  int edge = 0;
  while (edge + 2 < rings && mean(edge, 2, 0, sectors) > floor + 0.4F) ++edge;
  return certainty * (is_screen ? 1.3F : 1.F) * radii.at(edge);
}

template <class Executor>
void measure_skirts(Executor& executor, SpectrumView residual, const bool* on_lattice,
                    Grid<float> levels, ToneSet* tones) {
  executor.for_each(levels.size, [=] FOURCORNER_DEVICE(int i, int index) {
    if (index < tones->count)
      levels(i, index) = sector_level(residual, tones->waves[index], i / sectors, i % sectors);
  });
  executor.for_each({max_tones, 1}, [=] FOURCORNER_DEVICE(int index, int /*y*/) {
    if (index >= tones->count) return;
    // What makes harmonics also varies with the picture.
    int harmonics = 0;
    for (int i = 0; i < tones->count; ++i)
      harmonics += on_lattice[i] && tones->waves[i].confidence > 0 ? 1 : 0;
    Wave& wave = tones->waves[index];
    wave.skirt = wave.confidence *
                 skirt_radius(levels.row(index), RingRadii(wave, residual.image), harmonics >= 4);
    if (wave.skirt > 0) algo::take_ticket(tones->skirts);
  });
}

/// Keeps only what the notches remove, and folds in the transforms' scale.
template <class Executor>
void keep_skirts(Executor& executor, const ToneSet* tones, Extent padded,
                 Grid<Complex<float>> bins) {
  const float scale = 1 / static_cast<float>(padded.area());
  executor.for_each(bins.size, [=] FOURCORNER_DEVICE(int x, int y) {
    if (tones->skirts == 0) return;
    const float fx = static_cast<float>(x) / static_cast<float>(padded.width);
    const float fy = static_cast<float>(y) / static_cast<float>(padded.height);
    float gain = 1;
    for (int i = 0; i < tones->count; ++i) {
      const Wave& wave = tones->waves[i];
      if (wave.skirt == 0) continue;
      for (int sign = -1; sign <= 1; sign += 2) {
        const float dx = fx + static_cast<float>(sign * wave.fx);
        const float dy = fy + static_cast<float>(sign * wave.fy);
        const float distance =
            (algo::square(dx - std::rint(dx)) + algo::square(dy - std::rint(dy))) /
            algo::square(wave.skirt);
        if (distance < 4) gain *= 1 - std::exp2(-distance * distance);
      }
    }
    bins(x, y) = bins(x, y) * ((1 - gain) * scale);
  });
}

}  // namespace fourcorner::filter::deperiodic
