#pragma once

// Finds the sharp peaks of the windowed spectrum, and places them between bins.

#include "algo/atomics.hpp"
#include "filter/deperiodic/tone_set.hpp"

namespace fourcorner::filter::deperiodic {

inline constexpr int cell_side = 4;
/// Fewer cycles than this across the frame cannot be told from lighting.
inline constexpr float min_cycles = 6;
/// This is a share of the image's range: a quarter of a level in 8 bits.
inline constexpr float min_amplitude = 0.001F;

/// Noise alone reaches about 15 somewhere in a large frame.
inline constexpr float min_prominence = 16;
inline constexpr int bent_spread = 4;

struct Peak {
  int x;
  int y;
  float power;  ///< It is 0 if there is no peak.
  float prominence;
};

inline constexpr int directions = 4;

struct Step {
  int dx;
  int dy;
};

FOURCORNER_HD Step step_in(int direction) {
  return direction == 0 ? Step{0, 1} : Step{1, direction - 2};
}

/// The geometric mean of twelve bins on a line through a peak, over the peak's own power. Another
/// peak on that line hardly moves it.
FOURCORNER_HD float relative_background(const SpectrumView& spectrum, const Peak& peak,
                                        int direction, int spread = 1) {
  const int dx = spread * step_in(direction).dx;
  const int dy = spread * step_in(direction).dy;
  const int nearest = dx != 0 && dy != 0 ? 2 : 3;
  double product = 1;
  for (int step = nearest; step < nearest + 6; ++step) {
    product *= spectrum.power(peak.x + step * dx, peak.y + step * dy) / peak.power;
    product *= spectrum.power(peak.x - step * dx, peak.y - step * dy) / peak.power;
  }
  // The geometric mean of noise power is its mean over e to Euler's constant.
  return 1.78F * std::exp2(static_cast<float>(std::log2(product + 1e-200)) / 12);
}

/// Straight edges make ridges, so a peak must stand out in each of four directions.
FOURCORNER_HD Peak peak_in_cell(const SpectrumView& spectrum, int column, int row,
                                bool takes_bent) {
  Peak peak{};
  for (int y = row * cell_side; y < algo::lesser((row + 1) * cell_side, spectrum.half.size.height);
       ++y) {
    for (int x = column * cell_side;
         x < algo::lesser((column + 1) * cell_side, spectrum.half.size.width); ++x) {
      const float power = spectrum.half(x, y).power();
      if (power > peak.power) peak = {x, y, power, 0};
    }
  }
  if (peak.power < algo::square(min_amplitude / 2)) return {};
  const Extent padded = spectrum.padded;
  const bool on_mirror_line = peak.x == 0 || 2 * peak.x == padded.width;
  if (on_mirror_line && 2 * peak.y > padded.height) return {};
  const double cycles_x = algo::bin_frequency(peak.x, padded.width) * spectrum.image.width;
  const double cycles_y = algo::bin_frequency(peak.y, padded.height) * spectrum.image.height;
  if (cycles_x * cycles_x + cycles_y * cycles_y < min_cycles * min_cycles) return {};

  for (int direction = 0; direction < directions; ++direction) {
    const auto [dx, dy] = step_in(direction);
    if (algo::greater(spectrum.power(peak.x + dx, peak.y + dy),
                      spectrum.power(peak.x - dx, peak.y - dy)) > peak.power)
      return {};
  }
  const auto prominence = [&](int spread, float least) {
    float background = 0;
    for (int direction = 0; direction < directions && background * least <= 1; ++direction)
      background =
          algo::greater(background, relative_background(spectrum, peak, direction, spread));
    return background * least <= 1 ? 1 / background : 0;
  };
  peak.prominence = prominence(1, min_prominence);
  // The peak of a pattern that is a little bent stands out only from what lies further off.
  const bool has_room = cycles_x * cycles_x + cycles_y * cycles_y > algo::square(10 * bent_spread);
  if (peak.prominence > 0) return peak;
  if (!takes_bent || !has_room || prominence(bent_spread, 3 * min_prominence) == 0) return {};
  for (int dy = -2 * bent_spread; dy <= 2 * bent_spread; ++dy) {
    for (int dx = -2 * bent_spread; dx <= 2 * bent_spread; ++dx) {
      if (spectrum.power(peak.x + dx, peak.y + dy) > peak.power) return {};
    }
  }
  return peak;
}

/// The Hann window's response to a sinusoid that is `cycles` across the image away, at most 2.
/// It is sinc(c) / (1 - c^2), with the factor that vanishes taken out.
FOURCORNER_HD float hann_response(float cycles) {
  const float c = std::abs(cycles);
  const float whole = std::rint(c);
  const float angle = static_cast<float>(algo::pi) * (c - whole);
  const float sinc = std::abs(angle) < 1e-4F ? 1 : algo::quotient(std::sin(angle), angle);
  if (whole == 0) return algo::quotient(sinc, 1 - c * c);
  return algo::quotient(sinc * (whole == 1 ? 1 : (2 - c) / (c - 1)), c * (1 + c));
}

/// The offset from a peak's bin at which the window's response has its neighbours' ratio.
FOURCORNER_HD float offset_between_bins(float power_before, float power_after,
                                        float cycles_per_bin) {
  const auto tilt = [](float before, float after) {
    return algo::quotient(after - before, after + before + 1e-30F);
  };
  const float wanted = tilt(std::sqrt(power_before), std::sqrt(power_after));
  // The tilt is nearly in proportion to the offset, so each step gains a digit or more.
  float offset = 0.25F;
  for (int step = 0; step < 4; ++step) {
    const float found = tilt(hann_response((1 + offset) * cycles_per_bin),
                             hann_response((1 - offset) * cycles_per_bin));
    offset = algo::clamp(algo::quotient(offset * std::abs(wanted), found), 1e-3F, 0.999F);
  }
  return std::copysign(offset, wanted);
}

FOURCORNER_HD Wave wave_at(const SpectrumView& spectrum, const Peak& peak) {
  const Extent padded = spectrum.padded;
  const float scale_x = static_cast<float>(spectrum.image.width) / static_cast<float>(padded.width);
  const float scale_y =
      static_cast<float>(spectrum.image.height) / static_cast<float>(padded.height);
  Wave wave{};
  wave.at_nyquist = 2 * peak.x % padded.width == 0 && 2 * peak.y % padded.height == 0;
  float dx = 0;
  float dy = 0;
  if (!wave.at_nyquist) {
    dx = offset_between_bins(spectrum.power(peak.x - 1, peak.y), spectrum.power(peak.x + 1, peak.y),
                             scale_x);
    dy = offset_between_bins(spectrum.power(peak.x, peak.y - 1), spectrum.power(peak.x, peak.y + 1),
                             scale_y);
  }
  const double bin_fx = algo::bin_frequency(peak.x, padded.width);
  const double bin_fy = algo::bin_frequency(peak.y, padded.height);
  wave.fx = bin_fx + double{dx} / padded.width;
  wave.fy = bin_fy + double{dy} / padded.height;
  const Complex<float> to_centre = algo::phasor(
      (bin_fx * (spectrum.image.width - 1) + bin_fy * (spectrum.image.height - 1)) / 2);
  const float response = hann_response(dx * scale_x) * hann_response(dy * scale_y);
  wave.amplitude =
      spectrum.at(peak.x, peak.y) * to_centre * ((wave.at_nyquist ? 1.F : 2.F) / response);
  wave.spectral_amplitude = wave.amplitude;
  wave.prominence = peak.prominence;
  return wave;
}

/// The peaks that were found. Their order does not matter, since they are ranked afterwards.
struct PeakList {
  Grid<Peak> peaks;  ///< It has room for one peak from each cell.
  int* count;        ///< It is 0 between searches.
  int* found;
};

FOURCORNER_HD bool outranks(const Peak& a, const Peak& b) {
  if (a.power != b.power) return a.power > b.power;
  return a.y / cell_side != b.y / cell_side ? a.y < b.y : a.x < b.x;
}

/// The reach of `relative_background`, and of the window's main lobe.
inline constexpr int neighbourhood_bins = 11;

/// Whether a cell's columns come near any of the waves.
FOURCORNER_HD bool lies_beside(const ToneSet& tones, int column, Extent padded) {
  bool is_near = false;
  for (int i = 0; i < tones.count; ++i) {
    const float bin = std::abs(algo::wrapped(static_cast<float>(tones.waves[i].fx))) *
                      static_cast<float>(padded.width);
    is_near |=
        std::abs(bin - static_cast<float>(column * cell_side)) < neighbourhood_bins + cell_side;
  }
  return is_near;
}

/// Lists the strongest peaks as waves, but for those that `is_taken`. With `beside`, it looks only
/// for sharp ones that those may have hidden.
template <class Executor, class Test>
void find_waves(Executor& executor, SpectrumView spectrum, const ToneSet* beside, Test is_taken,
                PeakList list, ToneSet* tones) {
  Peak* const peaks = list.peaks.data;
  executor.reduce(
      list.peaks.size,
      [=] FOURCORNER_DEVICE(int column, int row) {
        if (beside != nullptr && !lies_beside(*beside, column, spectrum.padded)) return 0;
        const Peak peak = peak_in_cell(spectrum, column, row, beside == nullptr);
        if (peak.power == 0 || is_taken(peak)) return 0;
        peaks[algo::take_ticket(*list.count)] = peak;
        return 1;
      },
      list.found,
      [=] FOURCORNER_DEVICE() {
        *list.count = 0;
        tones->count = algo::lesser(*list.found, max_tones);
        tones->refined = tones->count <= 32 || spectrum.image.area() <= 1U << 19U ? 1 : 0;
        tones->lone = tones->count <= max_lone_tones ? tones->count : 0;
        tones->crowded = tones->applied = tones->skirts = 0;
      });
  executor.for_each(list.peaks.size, [=] FOURCORNER_DEVICE(int column, int row) {
    const int index = row * list.peaks.size.width + column;
    if (index >= *list.found) return;
    const Peak peak = peaks[index];
    int rank = 0;
    for (int i = 0; i < *list.found && rank < max_tones; ++i)
      rank += outranks(peaks[i], peak) ? 1 : 0;
    if (rank < max_tones) tones->waves[rank] = wave_at(spectrum, peak);
  });
}

}  // namespace fourcorner::filter::deperiodic
