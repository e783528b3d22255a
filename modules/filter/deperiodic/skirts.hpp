#pragma once

// A pattern whose strength varies over the frame, as a halftone's does with the picture,
// leaves a skirt round each peak. Each skirt gets a notch of its own width.

#include "algo/atomics.hpp"
#include "algo/gain.hpp"
#include "filter/deperiodic/band.hpp"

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
  FOURCORNER_UNROLL
  for (int i = 0; i < 2 * samples; ++i) {
    const int half_turns = i / samples;
    const Complex<float> offset =
        algo::phasor((sector + (i % samples - 2.5) / samples) / (2 * sectors) + 0.5 * half_turns) *
        radius;
    sum += std::log(1e-30F + spectrum.power_at(wave.fx + offset.re, wave.fy + offset.im));
  }
  return sum / (2 * samples);
}

/// `levels` holds each ring's sectors.
FOURCORNER_HD float skirt_radius(const float* levels, const RingRadii& radii, bool varies) {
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
  const float certainty = varies ? algo::ramp(mean(0, 4, 0, sectors) - floor, 0.5F, 1.2F)
                                 : algo::ramp(least_drop, 3.F, 4.F);
  int edge = 0;
  while (edge + 2 < rings && mean(edge, 2, 0, sectors) > floor + 0.4F) ++edge;
  return certainty * (varies ? 1.3F : 1.F) * radii.at(edge);
}

template <class Executor>
void measure_skirts(Executor& executor, SpectrumView residual, const int* kin, Grid<float> levels,
                    ToneSet* tones) {
  executor.for_each(levels.size, [=] FOURCORNER_DEVICE(int i, int index) {
    if (index < tones->count)
      levels(i, index) = sector_level(residual, tones->waves[index], i / sectors, i % sectors);
  });
  executor.for_each({max_tones, 1}, [=] FOURCORNER_DEVICE(int index, int /*y*/) {
    if (index >= tones->count) return;
    // What makes harmonics also varies with the picture.
    int harmonics = 0;
    for (int i = 0; i < tones->count; ++i)
      harmonics += kin[i] > 0 ? tones->waves[i].verdict.is_applied : 0;
    Wave& wave = tones->waves[index];
    if (wave.verdict.is_applied == 0) return;
    const bool varies = harmonics >= 4 || wave.prominence == 0;
    wave.skirt = skirt_radius(levels.row(index), RingRadii(wave, residual.image), varies);
    if (wave.skirt > 0) algo::take_ticket(tones->skirts);
  });
}

/// Keeps only what the notches remove, and folds in the transforms' scale. A run of bins takes one
/// notch at a time, and most notches lie too far from its row to matter.
template <class Executor>
void keep_notched(Executor& executor, const ToneSet* tones, const Band* band, Extent padded,
                  Grid<Complex<float>> bins) {
  constexpr int run = Executor::pixels_in_turn;
  const float scale = 1 / static_cast<float>(padded.area());
  const float per_bin = 1 / static_cast<float>(padded.width);
  executor.for_each({algo::ceil_div(bins.size.width, run), bins.size.height}, run,
                    [=] FOURCORNER_DEVICE(int piece, int y) {
                      const int left = piece * run;
                      const int count = algo::lesser(run, bins.size.width - left);
                      const auto fy = static_cast<float>(algo::bin_frequency(y, padded.height));
                      float gains[run];
                      for (int i = 0; i < count; ++i)
                        gains[i] = band->gain(static_cast<float>(left + i) * per_bin);
                      for (int index = 0; index < 2 * tones->count; ++index) {
                        const Wave& wave = tones->waves[index / 2];
                        const float sign = index % 2 == 0 ? 1 : -1;
                        const float dy = algo::wrapped(fy + sign * static_cast<float>(wave.fy));
                        if (std::abs(dy) >= 2 * wave.skirt) continue;
                        for (int i = 0; i < count; ++i) {
                          const float dx = algo::wrapped(static_cast<float>(left + i) * per_bin +
                                                         sign * static_cast<float>(wave.fx));
                          gains[i] *=
                              algo::flat_notch((dx * dx + dy * dy) / algo::square(wave.skirt));
                        }
                      }
                      for (int i = 0; i < count; ++i)
                        bins(left + i, y) = bins(left + i, y) * ((1 - gains[i]) * scale);
                    });
}

}  // namespace fourcorner::filter::deperiodic
