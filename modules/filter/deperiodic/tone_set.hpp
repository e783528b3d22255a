#pragma once

#include "filter/robust_range.hpp"
#include "filter/windowed_spectrum.hpp"

namespace fourcorner::filter::deperiodic {

inline constexpr int max_tones = 128;
/// More waves than this are a screen, and what surrounds those is a skirt.
inline constexpr int max_lone_tones = 8;

inline constexpr int block_side = 8;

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
  Verdict verdict;
  float absent;  ///< It is missing from this share of the calm blocks, beyond what chance gives.
  float absent_anywhere;
  float misfit;     ///< The calm blocks stray from it by this much, as a share of its power.
  float skirt;      ///< Its notch has this radius; 0 means no notch.
  float level;      ///< It has its `amplitude` at this brightness.
  float growth;     ///< The amplitude grows by this share with brightness.
  float per_block;  ///< This turns its sum over a block of the Laplacian into an amplitude.
  bool at_nyquist;  ///< It is its own mirror image, so its frequency is exact.

  FOURCORNER_HD float strength() const { return std::sqrt(amplitude.power()); }
  FOURCORNER_HD float frequency() const { return static_cast<float>(std::sqrt(fx * fx + fy * fy)); }
};

/// The waves that were found, the strongest first.
struct ToneSet {
  int count;
  int lone;     ///< It is the first `count` if that is few, or else 0.
  int crowded;  ///< It is `count` if some of those few lie close together, or else 0.
  int refined;  ///< It is not 0 unless there are so many that a second step would be slow.
  int applied;
  int skirts;  ///< It is not 0 if any wave has a skirt.
  Wave waves[max_tones];
};

/// Each wave as a row times a column, so that a pixel of it costs one complex product.
struct WaveTables {
  Grid<Complex<float>> across;  ///< Each wave has a row of exp(2 pi i fx x).
  Grid<Complex<float>> down;    ///< A spare row follows the last wave's.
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
  executor.for_each({algo::greater(width, height), max_lone_tones}, [=] FOURCORNER_DEVICE(
                                                                        int i, int first) {
    for (int index = first; index < tones->count; index += max_lone_tones) {
      Wave& wave = tones->waves[index];
      const auto position = static_cast<float>(i);
      if (i < width) tables.across(i, index) = algo::phasor(wave.fx * from_centre(position, width));
      if (i < height) tables.down(i, index) = algo::phasor(wave.fy * from_centre(position, height));
      if (i != 0) continue;
      if (!may_flicker(*tones, index)) wave.growth = 0;
      const float laplacian_gain = (algo::phasor(wave.fx) - Complex<float>{1, 0}).power() +
                                   (algo::phasor(wave.fy) - Complex<float>{1, 0}).power();
      wave.per_block = (wave.at_nyquist ? 1.F : 2.F) / (laplacian_gain * block_side * block_side);
    }
  });
}

/// The image and its waves.
struct Residual {
  Grid<float> image;
  Grid<std::uint8_t> skipped;
  const ToneSet* tones;
  WaveTables tables;
};

/// What the strong and the weak waves add to a pixel.
struct Pattern {
  float strong;
  float weak;
  float rest = 0;  ///< This is the pixel without them.
  bool is_skipped = false;

  FOURCORNER_HD float left() const { return is_skipped ? 0 : rest; }
};

/// The harmonics that clipping makes are under a quarter of the strongest wave.
FOURCORNER_HD bool is_strong(const ToneSet& tones, int index) {
  return 16 * tones.waves[index].spectral_amplitude.power() >
         tones.waves[0].spectral_amplitude.power();
}

/// Calls `use(x, y, pattern)` for a run of pixels, which takes one wave at a time. It is no lambda,
/// since nvcc captures constants as variables, and the arrays would then leave the registers.
template <int Length, bool IsDown, class Use>
FOURCORNER_HD void for_run(const Residual& waves, Extent cover, int x, int y, const Use& use) {
  constexpr int dx = IsDown ? 0 : 1;
  constexpr int dy = 1 - dx;
  const Extent size = waves.image.size;
  const int count = x < size.width && y < size.height
                        ? algo::lesser(Length, IsDown ? size.height - y : size.width - x)
                        : 0;
  // A bound that is known keeps a GPU's few sums in registers.
  const int end = IsDown ? Length : count;
  float strong[Length] = {};
  float all[Length] = {};
  float gain[Length] = {};
  float values[Length] = {};
  std::uint8_t skipped[Length] = {};
  for (int i = 0; i < end; ++i) {
    if (count == 0) continue;
    const int step = IsDown ? algo::lesser(i, count - 1) : i;
    values[i] = waves.image(x + dx * step, y + dy * step);
    skipped[i] = waves.skipped(x + dx * step, y + dy * step);
  }
  bool has_weak = false;
  for (int index = 0; index < waves.tones->count && count > 0; ++index) {
    const Wave& wave = waves.tones->waves[index];
    // The strong ones come first.
    if (!has_weak && !is_strong(*waves.tones, index)) {
      has_weak = true;
      for (int i = 0; i < end; ++i) strong[i] = all[i];
    }
    if (!IsDown && wave.amplitude.power() == 0) continue;
    const Complex<float>* const across = &waves.tables.across(x, index);
    const Complex<float>* const down = &waves.tables.down(y, index);
    const Complex<float> shared = *(IsDown ? across : down) * wave.amplitude;
    const Complex<float>* const own = IsDown ? down : across;
    const float growth = wave.growth;
    const float level = wave.level;
    for (int i = 0; i < end; ++i) all[i] += (own[i] * shared).re;
    if (growth == 0) continue;
    for (int i = 0; i < end; ++i) {
      const float grown = growth * (own[i] * shared).re;
      all[i] += grown * (values[i] - level);
      gain[i] += grown;
    }
  }
  for (int i = 0; i < Length; ++i) {
    if (x + dx * i >= cover.width || y + dy * i >= cover.height) continue;
    const bool has_waves = i < count && skipped[i] != blank;
    const float undo = has_waves ? algo::quotient(1, algo::greater(1 + gain[i], 0.2F)) : 0;
    const float weak = has_weak ? all[i] - strong[i] : 0;
    use(x + dx * i, y + dy * i,
        Pattern{(all[i] - weak) * undo, weak * undo, values[i] - all[i] * undo, skipped[i] != 0});
  }
}

/// `cover` may reach beyond the image. A CPU's runs lie along the rows, for its vectors. A GPU's
/// lie down the columns, so that neighbouring threads have neighbouring pixels.
template <class Executor, class Use>
void for_each_pattern(Executor& executor, Residual waves, Extent cover, Use use) {
  constexpr bool is_down = Executor::pixels_in_turn == 1;
  constexpr int run = is_down ? 4 : Executor::pixels_in_turn;
  const Extent step{is_down ? 1 : run, is_down ? run : 1};
  executor.for_each(
      {algo::ceil_div(cover.width, step.width), algo::ceil_div(cover.height, step.height)}, 4 * run,
      [=] FOURCORNER_DEVICE(int column, int row) {
        for_run<run, is_down>(waves, cover, column * step.width, row * step.height, use);
      });
}

template <class Executor>
void draw(Executor& executor, Residual waves, Grid<float> out) {
  for_each_pattern(executor, waves, out.size, [=] FOURCORNER_DEVICE(int x, int y, Pattern pattern) {
    out(x, y) = pattern.left();
  });
}

template <class Executor>
void draw(Executor& executor, Residual waves, Windowing window) {
  for_each_pattern(executor, waves, window.out.size,
                   [=] FOURCORNER_DEVICE(int x, int y, Pattern pattern) {
                     if (!window.pads(x, y)) window.put(x, y, pattern.left());
                   });
}

}  // namespace fourcorner::filter::deperiodic
