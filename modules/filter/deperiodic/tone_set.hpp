#pragma once

#include "filter/robust_range.hpp"
#include "filter/windowed_spectrum.hpp"

namespace fourcorner::filter::deperiodic {

inline constexpr int max_tones = 128;
/// More waves than this are a screen, and what surrounds those is a skirt.
inline constexpr int max_lone_tones = 8;

/// Why a pixel has no say in the search. An outlier has the waves taken off all the same.
inline constexpr std::uint8_t blank = 1;
inline constexpr std::uint8_t outlier = 2;

/// The real part of amplitude * exp(2 pi i (fx x + fy y)), with x and y from the image's centre.
struct Wave {
  double fx;
  double fy;
  Complex<float> amplitude;
  Complex<float> spectral_amplitude;  ///< This is the spectrum's first estimate.
  float prominence;                   ///< This is its power over that around it.
  float confidence;                   ///< This share of it is removed, from 0 to 1.
  float skirt;                        ///< Its notch has this radius; 0 means no notch.
  float level;                        ///< It has its `amplitude` at this brightness.
  float growth;                       ///< The amplitude grows by this share with brightness.
  bool at_nyquist;                    ///< It is its own mirror image, so its frequency is exact.

  FOURCORNER_HD float strength() const { return std::sqrt(amplitude.power()); }
  FOURCORNER_HD float frequency() const { return static_cast<float>(std::sqrt(fx * fx + fy * fy)); }
};

/// The waves that were found, the strongest first.
struct ToneSet {
  int count;
  int lone;     ///< It is the first `count` if that is few, or else 0.
  int crowded;  ///< It is `count` if some of those few lie close together, or else 0.
  int skirts;   ///< It is not 0 if any wave has a skirt.
  Wave waves[max_tones];
};

/// What the waves that multiply do to one pixel.
struct Gain {
  float factor = 1;

  FOURCORNER_HD float undo(float added) const { return added / algo::greater(factor, 0.2F); }
};

/// Each wave as a row times a column, so that a pixel of it costs one complex product.
struct WaveTables {
  Grid<Complex<float>> across;  ///< Each wave has a row of exp(2 pi i fx x).
  Grid<Complex<float>> down;

  /// Returns what a wave adds to a pixel that has it. The sum over all waves needs `gain.undo`.
  FOURCORNER_HD float value(int index, const Wave& wave, int x, int y, float pixel,
                            Gain& gain) const {
    const float at_level = (across(x, index) * (down(y, index) * wave.amplitude)).re;
    gain.factor += at_level * wave.growth;
    return at_level * (1 + wave.growth * (pixel - wave.level));
  }
};

FOURCORNER_HD float from_centre(float position, int length) {
  return position - static_cast<float>(length - 1) / 2;
}

/// A screen's waves follow the brightness too, but not as gains. Flicker has few waves, or nearly
/// all of them are bands along the rows.
FOURCORNER_HD bool may_flicker(const ToneSet& tones, int index) {
  if (tones.count <= max_lone_tones) return true;
  const auto is_band = [&](int i) {
    return std::abs(tones.waves[i].fx) <= 0.02 * std::abs(tones.waves[i].fy);
  };
  int bands = 0;
  for (int i = 0; i < tones.count; ++i) bands += is_band(i) ? 1 : 0;
  return is_band(index) && 3 * bands >= 2 * tones.count;
}

/// Fills the tables, and drops growth that is not flicker. Call it after any change of frequency.
template <class Executor>
void settle_waves(Executor& executor, ToneSet* tones, WaveTables tables) {
  const int width = tables.across.size.width;
  const int height = tables.down.size.width;
  executor.for_each(
      {algo::greater(width, height), max_lone_tones}, [=] FOURCORNER_DEVICE(int i, int first) {
        for (int index = first; index < tones->count; index += max_lone_tones) {
          Wave& wave = tones->waves[index];
          const auto position = static_cast<float>(i);
          if (i < width)
            tables.across(i, index) = algo::phasor(wave.fx * from_centre(position, width));
          if (i < height)
            tables.down(i, index) = algo::phasor(wave.fy * from_centre(position, height));
          if (i == 0 && !may_flicker(*tones, index)) wave.growth = 0;
        }
      });
}

/// The image less its waves.
struct Residual {
  Grid<float> image;
  Grid<std::uint8_t> skipped;
  const ToneSet* tones;
  WaveTables tables;

  FOURCORNER_HD float operator()(int x, int y) const {
    const float pixel = image(x, y);
    float added = 0;
    Gain gain;
    for (int i = 0; i < tones->count; ++i)
      added += tables.value(i, tones->waves[i], x, y, pixel, gain);
    return skipped(x, y) != 0 ? 0 : pixel - gain.undo(added);
  }
};

template <class Executor>
void draw(Executor& executor, Residual residual, Grid<float> out) {
  executor.for_each(out.size, [=] FOURCORNER_DEVICE(int x, int y) { out(x, y) = residual(x, y); });
}

template <class Executor>
void draw(Executor& executor, Residual residual, Windowing window) {
  executor.for_each(window.out.size, [=] FOURCORNER_DEVICE(int x, int y) {
    if (!window.pads(x, y)) window.put(x, y, residual(x, y));
  });
}

}  // namespace fourcorner::filter::deperiodic
