#pragma once

// Subtracts the waves, also where the interference drove pixels into black or white.
//
// Clipping weakens all waves by one factor and adds harmonics, but only the clipped pixels are
// wrong. So a fit to the others finds that factor, and whether the weak waves are real. The clipped
// pixels are then filled in from their neighbours.

#include "filter/deperiodic/tone_set.hpp"

namespace fourcorner::filter::deperiodic {

/// The sums for fitting steps between neighbours of the image to those of the strong and weak
/// waves.
struct ClipFit {
  float ss = 0, sw = 0, ww = 0, si = 0, wi = 0;

  FOURCORNER_HD ClipFit operator+(const ClipFit& b) const {
    return {ss + b.ss, sw + b.sw, ww + b.ww, si + b.si, wi + b.wi};
  }
};

struct Clipping {
  float low;  ///< Values beyond these count as clipped.
  float high;
  float trust;  ///< It runs from 0, for an image that is not clipped, to 1.
  float strong_gain;
  float weak_gain;
  int at_limit;  ///< It counts the darkest and brightest pixels; 0 if too few to matter.

  FOURCORNER_HD bool spares(float value) const { return value > low && value < high; }
};

struct PatternView {
  Grid<float> strong;
  Grid<float> weak;

  FOURCORNER_HD Pattern operator()(int x, int y) const { return {strong(x, y), weak(x, y)}; }
};

/// Whether a pixel and those to its right and below it all count.
FOURCORNER_HD bool has_steps(Grid<std::uint8_t> skipped, int x, int y) {
  return x + 1 < skipped.size.width && y + 1 < skipped.size.height &&
         (skipped(x, y) | skipped(x + 1, y) | skipped(x, y + 1)) == 0;
}

/// Subtracts as if nothing were clipped, and finds out whether that is so.
template <class Executor>
void subtract_unclipped(Executor& executor, Residual waves, const UnitScale* scale,
                        Grid<float> cleaned, Windowing window, Clipping* clipping) {
  for_each_pattern(executor, waves, window.out.size,
                   [=] FOURCORNER_DEVICE(int x, int y, Pattern pattern) {
                     if (!window.pads(x, y)) window.put(x, y, cleaned(x, y) = pattern.rest);
                   });
  const Extent sample{cleaned.size.width, cleaned.size.height / 7};
  const auto area = static_cast<float>(sample.area());
  executor.reduce(
      sample,
      [=] FOURCORNER_DEVICE(int x, int row) {
        const int y = 7 * row + row * row % 7;
        const bool is_at_limit = std::abs(waves.image(x, y) - scale->low - 0.5F) > 0.49999F;
        return is_at_limit && has_steps(waves.skipped, x, y) ? 1 : 0;
      },
      &clipping->at_limit,
      [=] FOURCORNER_DEVICE() {
        float power = 0;
        for (int i = 0; i < waves.tones->count; ++i)
          power += waves.tones->waves[i].amplitude.power() / 2;
        // Compression smears clipped values a little, and more so under a stronger pattern.
        const float margin = 1e-5F + 0.15F * std::sqrt(power);
        const int at_limit = clipping->at_limit;
        const float trust =
            power > 0 ? algo::ramp(static_cast<float>(at_limit) / area, 0.002F, 0.01F) : 0;
        *clipping = {scale->low + margin,     scale->low + 1 - margin, trust, 1, 1,
                     trust > 0 ? at_limit : 0};
      });
}

template <class Executor>
void fit_clipping(Executor& executor, Residual waves, PatternView pattern, ClipFit* fit,
                  Clipping* clipping) {
  const Grid<float> image = waves.image;
  for_each_pattern(executor, waves, image.size, [=] FOURCORNER_DEVICE(int x, int y, Pattern sums) {
    pattern.strong(x, y) = sums.strong;
    pattern.weak(x, y) = sums.weak;
  });
  executor.reduce(
      {image.size.width - 1, image.size.height - 1},
      [=] FOURCORNER_DEVICE(int x, int y) {
        if (!has_steps(waves.skipped, x, y)) return ClipFit{};
        const float here = image(x, y);
        ClipFit sums;
        for (int down = 0; down < 2; ++down) {
          const float there = image(x + 1 - down, y + down);
          if (!clipping->spares(here) || !clipping->spares(there)) continue;
          const float strong = pattern(x + 1 - down, y + down).strong - pattern(x, y).strong;
          const float weak = pattern(x + 1 - down, y + down).weak - pattern(x, y).weak;
          sums = sums + ClipFit{strong * strong, strong * weak, weak * weak,
                                strong * (there - here), weak * (there - here)};
        }
        return sums;
      },
      fit,
      [=] FOURCORNER_DEVICE() {
        const double ss = fit->ss;
        const double ww = fit->ww + 1e-6 * ss;
        if (ss <= 1e-12) {
          clipping->trust = 0;
          return;
        }
        const double determinant = ss * ww - double{fit->sw} * fit->sw;
        const auto strong = algo::clamp(
            static_cast<float>((ww * fit->si - double{fit->sw} * fit->wi) / determinant), 1.F, 3.F);
        const auto weak = algo::clamp(
            static_cast<float>((ss * fit->wi - double{fit->sw} * fit->si) / determinant), 0.F,
            strong);
        clipping->strong_gain = 1 + clipping->trust * (strong - 1);
        clipping->weak_gain = 1 + clipping->trust * (weak - 1);
      });
}

FOURCORNER_HD float without_pattern(float value, Pattern pattern, const Clipping& clipping) {
  return value - clipping.strong_gain * pattern.strong - clipping.weak_gain * pattern.weak;
}

/// Returns the mean of the pixels nearby that were not clipped, the nearest counting far more.
FOURCORNER_HD float fill_in(Grid<float> image, PatternView pattern, const Clipping& clipping, int x,
                            int y) {
  constexpr int reach = 2;
  float total_weight = 1e-4F;
  float total = total_weight * image(x, y);
  for (int v = algo::greater(y - reach, 0); v <= algo::lesser(y + reach, image.size.height - 1);
       ++v) {
    for (int u = algo::greater(x - reach, 0); u <= algo::lesser(x + reach, image.size.width - 1);
         ++u) {
      if (!clipping.spares(image(u, v))) continue;
      const float weight =
          1 / algo::square(static_cast<float>(algo::square(u - x) + algo::square(v - y)));
      total_weight += weight;
      total += weight * without_pattern(image(u, v), pattern(u, v), clipping);
    }
  }
  return total / total_weight;
}

template <class Executor>
void remove_pattern(Executor& executor, Grid<float> image, PatternView pattern,
                    const Clipping* state, Grid<float> cleaned) {
  executor.for_each(image.size, [=] FOURCORNER_DEVICE(int x, int y) {
    const Clipping clipping = *state;
    const float value = without_pattern(image(x, y), pattern(x, y), clipping);
    cleaned(x, y) = value;
    if (clipping.trust == 0 || clipping.spares(image(x, y))) return;
    // A pixel clipped to black was at most this bright, and one clipped to white at least.
    const float guess = fill_in(image, pattern, clipping, x, y);
    const float bounded =
        image(x, y) <= clipping.low ? algo::lesser(value, guess) : algo::greater(value, guess);
    cleaned(x, y) += clipping.trust * (bounded - value);
  });
}

}  // namespace fourcorner::filter::deperiodic
