#pragma once

// Decides how much of what the flattest patches show is noise. A sensor's noise is white, and
// whatever has smoothed it since has made its spectrum a bell, which is level at the top. A scene's
// spectrum goes on rising there. So the noise is the strongest bell that fits under what was
// measured.

#include "filter/denoise/colors.hpp"
#include "filter/denoise/noise.hpp"

namespace fourcorner::filter::denoise {

inline constexpr int max_parts = 3;

struct Measured {
  float spectrum[bands];
  float says[bands];  ///< How much each band counts in judging whether a patch is flat.
  Growth growth;
  float kurtosis;
  float picked;     ///< This share of the patches has no more than the noise.
  float even;       ///< This share has just the noise at the finest frequencies.
  float tolerance;  ///< Patches are picked up to so many times its power.
  float flicker;    ///< Half the variance of their difference from the closest other frame, or 0.

  /// Of the square of bands from that one to the highest.
  FOURCORNER_HD float mean_from(int first) const {
    float sum = 0;
    for (int v = first; v < spectrum_side; ++v) {
      for (int u = first; u < spectrum_side; ++u) sum += spectrum[v * spectrum_side + u];
    }
    return sum / static_cast<float>(algo::square(spectrum_side - first));
  }
  /// The variance at a fifth of a cycle a pixel, which is far from both ends.
  FOURCORNER_HD float middling() const {
    constexpr int down = 3 * spectrum_side;
    return (spectrum[3] + spectrum[down] + spectrum[2 * spectrum_side + 2]) / 3;
  }
  /// A codec leaves gaps in the spectrum, which say nothing of the bell.
  FOURCORNER_HD float least_believed() const { return middling() / 4; }
  /// How far the noise has been smoothed since it left the sensor, from 0 to 1.
  FOURCORNER_HD float processing() const { return algo::ramp(middling() / mean_from(5), 2.4F, 4); }
};

/// White noise that a Gaussian has blurred by so many pixels.
struct Bell {
  float across;
  float down;
  float height;
  float variance;

  FOURCORNER_HD float shape(int band) const {
    const int v = band / spectrum_side;
    constexpr auto step = static_cast<float>(algo::pi / spectrum_side);
    return std::exp(-algo::square(step * across * static_cast<float>(band % spectrum_side)) -
                    algo::square(step * down * static_cast<float>(v)));
  }
  FOURCORNER_HD Bell operator+(const Bell& b) const { return b.variance > variance ? b : *this; }
};

/// The bell of that shape which the spectrum allows. It takes a soft minimum, since one band alone
/// may be low by chance.
FOURCORNER_HD Bell fit_under(const Measured& measured, float across, float down) {
  Bell bell{across, down, 0, 0};
  const float floor = measured.least_believed();
  float area = 0;
  float excess = 0;
  for (int band = 1; band < bands; ++band) {
    const float shape = bell.shape(band);
    area += shape;
    excess +=
        shape *
        algo::square(algo::square(shape * floor / algo::greater(measured.spectrum[band], floor)));
  }
  bell.height = floor / std::sqrt(std::sqrt(excess / area));
  bell.variance = bell.height * area / bands;
  return bell;
}

template <class Executor>
void fit_bells(Executor& executor, const Measured* measured, int count, Bell* bells) {
  executor.reduce_each(
      nullptr, count, {256, 1},
      [=] FOURCORNER_DEVICE(int part, int index, int /*y*/) {
        // A narrow bell could be the scene. Only colours are smoothed that far all round; tape
        // smears the brightness along its lines.
        const float step = part == 0 ? 0.1F : 1 / 6.F;
        const int down = index / 16;
        const float x = step * static_cast<float>(index % 16);
        const float y = step * static_cast<float>(down);
        const bool is_unlikely =
            part == 0 && algo::greater(x, y) > 0.55F && algo::lesser(x, y) > 0.25F;
        return is_unlikely ? Bell{} : fit_under(measured[part], x, y);
      },
      bells);
}

FOURCORNER_HD float below(float value, float low, float high) {
  return 1 - algo::ramp(value, low, high);
}

/// `deviation` is the noise's, over the picture's own spread.
FOURCORNER_HD float is_visible(float deviation) { return algo::ramp(deviation, 0, 0.075F); }

/// A texture looks much like noise, but leaves few patches as flat as its flattest.
FOURCORNER_HD float boldness_of(const Measured& own, float deviation) {
  return deviation / (own.picked + 0.01F);
}

/// A scene may be busy everywhere. White noise still shows, as a floor that all patches share.
FOURCORNER_HD float belief_in_floor(const Measured& own, float level) {
  const float deviation = std::sqrt(own.mean_from(5) * level);
  const float is_white = (1 - own.processing()) * below(boldness_of(own, deviation), 5, 8);
  const float is_even = algo::ramp(own.even, 0.7F, 0.9F);
  const float flickers = algo::ramp(own.flicker / own.mean_from(5), 0.2F, 0.5F);
  return algo::lesser(is_visible(deviation),
                      algo::greater(is_white, algo::greater(is_even, flickers)));
}

/// Over a floor of white noise, a bell needs more to show for itself than being faint or Gaussian.
FOURCORNER_HD float belief_in_bell(const Measured* measured, const Bell* bells, int count,
                                   float level, float of_floor, float leaning) {
  const Measured& own = measured[0];
  const float deviation = std::sqrt(bells[0].variance * level);
  const float colour =
      count == 1 ? 0 : std::sqrt((bells[1].variance + bells[2].variance) / (2 * bells[0].variance));
  const float is_faint = below(boldness_of(own, deviation), 1.8F, 2.4F) *
                         below(deviation, 0.3F, 0.6F) * below(own.kurtosis, 5, 6);
  const float is_gaussian = below(std::abs(own.kurtosis - 3), 0.15F, 0.35F) *
                            below(deviation, 0.4F, 0.8F) * algo::ramp(own.picked, 0.15F, 0.3F);
  const float has_colours = algo::ramp(colour, 0.15F, 0.3F) * algo::ramp(own.picked, 0.1F, 0.22F);
  const float flickers = algo::ramp(own.flicker / bells[0].variance, 0.2F, 0.5F) *
                         algo::ramp(own.flicker / own.mean_from(5), 0.8F, 1.3F);
  const float by_shape = algo::greater(is_faint, is_gaussian) * below(of_floor, 0.5F, 1);
  return algo::lesser(is_visible(deviation),
                      algo::greater(by_shape, algo::greater(has_colours, flickers)) + leaning);
}

/// A camera smooths flat parts most, so the noise elsewhere is stronger than was measured. That
/// shows in its kurtosis, and in how few patches agree. Other frames take out much of it anyway.
FOURCORNER_HD float allowance_for(const Measured& brightness, int part) {
  const float unevenness = algo::ramp(brightness.kurtosis, 3.1F, 3.4F) *
                           (1 - algo::ramp(brightness.picked, 0.22F, 0.48F)) *
                           (brightness.flicker > 0 ? 0.4F : 1);
  return algo::mix(1.F, part == 0 ? 5.F : 7.F, unevenness);
}

struct Keys {
  float strength;
  float leaning;  ///< The sensitivity adds so much to a belief.
};

/// Fills each part's `spectra` and `noise`, and returns how sure it is that there is any.
FOURCORNER_HD Verdict decide(const Measured* measured, const Bell* bells, int count, Keys keys,
                             Grid<float> spectra, Noise* noise) {
  const float processing = measured[0].processing();
  for (int part = 0; part < count; ++part) {
    noise[part].growth = measured[part].growth;
    // A camera's curves and its own smoothing leave little of the photons' law.
    if (processing > 0) noise[part].growth.most = 2.2F / processing;
    noise[part].growth.least = algo::mix(noise[part].growth.least, 0.3F, processing);
  }
  // The units put the picture's mean at 0, and its spread at 1.
  const float level = noise[0].growth.level_at(0);
  const float of_floor = belief_in_floor(measured[0], level) + algo::lesser(keys.leaning, 0.F);
  const float of_bell = belief_in_bell(measured, bells, count, level, of_floor, keys.leaning);
  const float confidence = algo::greater(of_bell, of_floor);
  // It fades in, so that a video does not flicker between two choices.
  const float scale = algo::square(keys.strength * algo::ramp(confidence, 0.5F, 1)) + 1e-6F;
  for (int part = 0; part < count; ++part) {
    const Measured& own = measured[part];
    const float white = algo::lesser(own.mean_from(4), 1.05F * own.mean_from(5));
    const float processed =
        own.processing() * algo::ramp(of_bell, 0.5F, algo::greater(confidence, 0.51F));
    noise[part].processed = processed;
    const float allowance = algo::mix(1.F, allowance_for(measured[0], part), processed);
    float variance = 0;
    for (int band = 0; band < bands; ++band) {
      const float bell =
          algo::greater(bells[part].height * bells[part].shape(band), own.least_believed());
      const float value = algo::mix(
          white, band == 0 ? bell : algo::lesser(bell, 1.4F * own.spectrum[band]), processed);
      spectra(band, part) = value * allowance * scale;
      variance += value / bands;
    }
    noise[part].usual = variance;
    noise[part].variance = variance * allowance;
  }
  return {confidence, confidence > 0.5F ? 1 : 0};
}

template <class Executor>
class Judge {
 public:
  explicit Judge(const Denoise& filter)
      : keys_{static_cast<float>(filter.strength), static_cast<float>(filter.sensitivity - 1)} {}

  const Noise* weigh(Executor& executor, const Measured* measured, int count, const Units* units,
                     OperatorContext context) {
    Bell* const bells = bells_.data();
    Noise* const noise = noise_.data();
    int* const is_applied = is_applied_.data();
    const Grid<float> spectra{spectra_.data(), {bands, count}};
    const Keys keys = keys_;
    fit_bells(executor, measured, count, bells);
    executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
      const Verdict verdict = decide(measured, bells, count, keys, spectra, noise);
      *is_applied = verdict.is_applied;
      // The brightness of three colours is the root of 3 times their mean.
      const float per_level = count == 1 ? units->step : units->step / opponent(0, 0);
      for (int part = 0; part < count && verdict.confidence > 0.4F; ++part) {
        const Noise& own = noise[part];
        context.report(verdict, part, std::sqrt(own.usual * own.growth.level_at(0)) * units->step,
                       own.usual * own.growth.slope * per_level, bells[part].across * own.processed,
                       bells[part].down * own.processed);
      }
    });
    tabulate(executor, spectra, noise);
    return noise;
  }

  const int* is_applied() const { return is_applied_.data(); }

 private:
  Keys keys_;
  Buffer<Executor, Bell> bells_{max_parts};
  Buffer<Executor, float> spectra_{max_parts * bands};
  Buffer<Executor, Noise> noise_{max_parts};
  Buffer<Executor, int> is_applied_{1};
};

}  // namespace fourcorner::filter::denoise
