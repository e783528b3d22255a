#pragma once

// Interference on tape keeps its frequency along each line, but its phase wanders from one line to
// the next. In the spectrum it is a ridge, not a peak, so each line gets a fit of its own. Fences
// and lettering make ridges too, but not of one strength all over the frame.

#include "filter/deperiodic/find_peaks.hpp"
#include "filter/network.hpp"

namespace fourcorner::filter::deperiodic {

inline constexpr int max_ridges = 3;
inline constexpr int segments = 8;

/// The spectrum's power in one column, and the most that five bins in a row have of it.
struct ColumnPower {
  float total;
  float peak;
};

struct Ridge {
  double fx;
  float power;  ///< This is the square of the amplitude that the spectrum gives it.
  Verdict verdict;
  float amplitude;
};

struct RidgeSet {
  int count;
  int confirmed;
  Ridge ridges[max_ridges];
};

/// The wave in one segment of a line, and the inverse of the power that it leaves there.
struct SegmentFit {
  Complex<float> amplitude;
  float weight;
};

/// How well the phase of one line foretells that of another: 1 for a steady tone.
struct Coherence {
  Complex<float> product{};
  float size = 0;

  FOURCORNER_HD Coherence operator+(const Coherence& b) const {
    return {product + b.product, size + b.size};
  }
  FOURCORNER_HD float value() const { return std::sqrt(product.power()) / (size + 1e-20F); }
};

/// Sums over the lines.
struct RidgeSums {
  float lines = 0, size = 0, power = 0, misfit = 0;
  Complex<float> turn{};  ///< The phase turns by this from a line's left half to its right.
  Coherence far{};        ///< It compares with the line an eighth of the frame further down.

  FOURCORNER_HD RidgeSums operator+(const RidgeSums& b) const {
    return {lines + b.lines,   size + b.size, power + b.power,
            misfit + b.misfit, turn + b.turn, far + b.far};
  }
};

/// The wandering waves, as tables with a row for each ridge.
struct Wander {
  RidgeSet* set;
  Grid<Complex<float>> across;
  Grid<Complex<float>> lines;

  FOURCORNER_HD float at(int x, int y) const {
    float sum = 0;
    for (int i = 0; i < set->count; ++i)
      sum += set->ridges[i].verdict.is_applied != 0 ? (across(x, i) * lines(y, i)).re : 0;
    return sum;
  }
};

template <class Executor>
void sum_columns(Executor& executor, SpectrumView spectrum, Grid<ColumnPower> parts,
                 ColumnPower* columns) {
  const int height = spectrum.half.size.height;
  const int rows = algo::ceil_div(height, parts.size.height);
  executor.for_each(parts.size, rows, [=] FOURCORNER_DEVICE(int x, int part) {
    ColumnPower sum{};
    float before[4];
    for (int i = 0; i < 4; ++i) before[i] = spectrum.half.wrapped(x, part * rows - 1 - i).power();
    for (int y = part * rows; y < algo::lesser((part + 1) * rows, height); ++y) {
      const float power = spectrum.half(x, y).power();
      sum = {sum.total + power,
             algo::greater(sum.peak, power + before[0] + before[1] + before[2] + before[3])};
      for (int i = 3; i > 0; --i) before[i] = before[i - 1];
      before[0] = power;
    }
    parts(x, part) = sum;
  });
  executor.for_each({parts.size.width, 1}, [=] FOURCORNER_DEVICE(int x, int /*y*/) {
    ColumnPower sum{};
    for (int part = 0; part < parts.size.height; ++part)
      sum = {sum.total + parts(x, part).total, algo::greater(sum.peak, parts(x, part).peak)};
    columns[x] = sum;
  });
}

/// The strongest columns that stand out, and whose power is not that of one steady tone.
struct RidgeColumns {
  float powers[max_ridges] = {};
  int columns[max_ridges] = {};

  FOURCORNER_HD RidgeColumns operator+(const RidgeColumns& b) const {
    RidgeColumns merged;
    for (int i = 0, mine = 0, theirs = 0; i < max_ridges; ++i) {
      const bool is_mine = powers[mine] >= b.powers[theirs];
      merged.powers[i] = is_mine ? powers[mine] : b.powers[theirs];
      merged.columns[i] = is_mine ? columns[mine++] : b.columns[theirs++];
    }
    return merged;
  }
};

FOURCORNER_HD float column_background(const ColumnPower* columns, int x) {
  return algo::greater(algo::lesser(columns[x - 4].total, columns[x - 6].total),
                       algo::lesser(columns[x + 4].total, columns[x + 6].total));
}

template <class Executor>
void find_ridges(Executor& executor, SpectrumView spectrum, const ColumnPower* columns,
                 RidgeColumns* best, RidgeSet* set) {
  const int count = spectrum.half.size.width;
  const float scale =
      static_cast<float>(spectrum.image.width) / static_cast<float>(spectrum.padded.width);
  const float bins_per_wave =
      1.5F * static_cast<float>(spectrum.padded.height) / static_cast<float>(spectrum.image.height);
  executor.reduce(
      {count, 1},
      [=] FOURCORNER_DEVICE(int x, int /*y*/) {
        // Each segment needs a cycle or two.
        if (static_cast<float>(x) * scale < 1.5F * segments || x + 6 >= count)
          return RidgeColumns{};
        const float power = columns[x].total;
        const float background = column_background(columns, x);
        const bool is_ridge = power > columns[x - 1].total && power >= columns[x + 1].total &&
                              power > 2 * background && power > algo::square(min_amplitude) &&
                              columns[x].peak < 0.995F * power - 1.3F * background;
        return is_ridge ? RidgeColumns{{power}, {x}} : RidgeColumns{};
      },
      best,
      [=] FOURCORNER_DEVICE() {
        set->count = set->confirmed = 0;
        for (; set->count < max_ridges && best->powers[set->count] > 0; ++set->count) {
          const int x = best->columns[set->count];
          const float background = column_background(columns, x);
          const auto above = [&](int column) {
            return algo::greater(columns[column].total - background, 1e-20F);
          };
          const float offset = offset_between_bins(above(x - 1), above(x + 1), scale);
          set->ridges[set->count] = {
              (x + double{offset}) / spectrum.padded.width,
              4 * above(x) / (bins_per_wave * algo::square(hann_response(offset * scale))),
              {0, 0},
              0};
        }
      });
}

/// Fits the second difference along the line, which flattens a photo's spectrum.
template <class Executor>
void fit_segments(Executor& executor, Grid<float> image, Grid<std::uint8_t> skipped, Wander wander,
                  Grid<SegmentFit> fits) {
  const Extent size = image.size;
  executor.for_each({size.width, max_ridges}, [=] FOURCORNER_DEVICE(int x, int index) {
    if (index < wander.set->count)
      wander.across(x, index) = algo::phasor(wander.set->ridges[index].fx *
                                             from_centre(static_cast<float>(x), size.width));
  });
  executor.for_each(fits.size, size.width / segments, [=] FOURCORNER_DEVICE(int column, int y) {
    const int index = column / segments;
    if (index >= wander.set->count) return;
    const int segment = column % segments;
    Complex<float> projection{};
    Complex<float> doubled{};
    float energy = 0;
    float count = 0;
    for (int x = 1 + segment * (size.width - 2) / segments;
         x < 1 + (segment + 1) * (size.width - 2) / segments; ++x) {
      if ((skipped(x - 1, y) | skipped(x + 1, y)) != 0) continue;
      const float bend = 2 * image(x, y) - image(x - 1, y) - image(x + 1, y);
      const Complex<float> turn = wander.across(x, index).conjugate();
      projection = projection + turn * bend;
      doubled = doubled + turn * turn;
      energy += bend * bend;
      ++count;
    }
    fits(column, y) = {};
    const double fx = wander.set->ridges[index].fx;
    if (count < 6 || count * fx < 1) return;
    const Complex<float> amplitude = (projection * count - doubled * projection.conjugate()) *
                                     (2 / (count * count - doubled.power()));
    const float left = algo::greater(energy - (amplitude * projection.conjugate()).re, 0.F) / count;
    const auto gain = static_cast<float>(2 - 2 * std::cos(2 * algo::pi * fx));
    fits(column, y) = {amplitude * (1 / gain), count / (left + 1e-3F * amplitude.power() + 1e-12F)};
  });
}

/// The weighted mean of some segments.
FOURCORNER_HD SegmentFit joined(const SegmentFit* fits, int count) {
  SegmentFit sum{};
  for (int i = 0; i < count; ++i)
    sum = {sum.amplitude + fits[i].amplitude * fits[i].weight, sum.weight + fits[i].weight};
  return {sum.amplitude * (1 / (sum.weight + 1e-20F)), sum.weight};
}

template <class Executor>
void judge_ridges(Executor& executor, Grid<SegmentFit> fits, Wander wander, bool corrects_frequency,
                  Thresholds thresholds, RidgeSums* sums) {
  RidgeSet* const set = wander.set;
  executor.reduce_each(
      &set->count, max_ridges, {fits.size.height, 1},
      [=] FOURCORNER_DEVICE(int index, int y, int /*y*/) {
        const SegmentFit* const line = &fits(index * segments, y);
        const SegmentFit whole = joined(line, segments);
        wander.lines(y, index) = whole.amplitude;
        if (whole.weight == 0) return RidgeSums{};
        float misfit = 0;
        for (int i = 0; i < segments; ++i)
          misfit += line[i].weight / whole.weight * (line[i].amplitude - whole.amplitude).power();
        Complex<float> turn{};
        for (int i = 0; i < segments / 2; ++i)
          turn = turn + line[i + segments / 2].amplitude * line[i].amplitude.conjugate();
        const int further = y + fits.size.height / 8;
        Complex<float> product{};
        if (further < fits.size.height)
          product = joined(&fits(index * segments, further), segments).amplitude *
                    whole.amplitude.conjugate();
        return RidgeSums{
            1,    std::sqrt(whole.amplitude.power()),   whole.amplitude.power(), misfit,
            turn, {product, std::sqrt(product.power())}};
      },
      sums);
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
    set->confirmed = 0;
    for (int i = 0; i < set->count; ++i) {
      Ridge& ridge = set->ridges[i];
      const RidgeSums sum = sums[i];
      if (sum.power <= 0) continue;
      if (corrects_frequency)
        ridge.fx += std::atan2(sum.turn.im, sum.turn.re) / (algo::pi * wander.across.size.width);
      // The sizes of random amplitudes give 0.79, and those of two tones that beat give 0.81.
      const float evenness = sum.size * sum.size / (sum.lines * sum.power);
      // Whatever is added to a steady tone shakes its size as much as its phase.
      const float wanders = algo::ramp(1 - sum.far.value() - 3 * (1 - evenness), 0.015F, 0.03F);
      ridge.amplitude = sum.size / sum.lines;
      const float confidence = algo::ramp(evenness, 0.9F, 0.94F) * wanders *
                               (1 - algo::ramp(sum.misfit / sum.power, 1.2F, 1.8F)) *
                               algo::ramp(sum.power / sum.lines / ridge.power, 0.3F, 0.5F);
      ridge.verdict = thresholds.judge(confidence);
      set->confirmed += ridge.verdict.is_applied;
    }
  });
}

template <class Executor>
void remove_ridges(Executor& executor, Wander wander, Grid<std::uint8_t> skipped,
                   Grid<float> image) {
  executor.for_each(image.size, [=] FOURCORNER_DEVICE(int x, int y) {
    if (wander.set->confirmed != 0 && skipped(x, y) == 0) image(x, y) -= wander.at(x, y);
  });
}

/// Whether a peak is a part of a ridge that has been removed, or of a screen that will be.
struct IsTaken {
  const RidgeSet* set;
  Claim claimed;
  Extent padded;

  FOURCORNER_HD bool operator()(const Peak& peak) const {
    for (int i = 0; i < set->count; ++i) {
      const Ridge ridge = set->ridges[i];
      if (ridge.verdict.is_applied != 0 && std::abs(peak.x - ridge.fx * padded.width) < 3)
        return true;
    }
    return claimed.has_frequency(static_cast<float>(algo::bin_frequency(peak.x, padded.width)),
                                 static_cast<float>(algo::bin_frequency(peak.y, padded.height)));
  }
};

template <class Executor>
class WanderFinder {
 public:
  WanderFinder(Extent size, Extent padded)
      : parts_({padded.width / 2 + 1, 32}),
        columns_(padded.width / 2 + 1),
        fits_({max_ridges * segments, size.height}),
        across_({size.width, max_ridges}),
        lines_({size.height, max_ridges}) {}

  void find(Executor& executor, const SpectrumView& spectrum) {
    sum_columns(executor, spectrum, parts_.grid(), columns_.data());
    find_ridges(executor, spectrum, columns_.data(), best_.data(), set_.data());
  }

  void remove(Executor& executor, Thresholds thresholds, Grid<std::uint8_t> skipped,
              Grid<float> image) {
    executor.unless_zero(&set_.data()->count, [&] {
      for (const bool is_first : {true, false}) {
        fit_segments(executor, image, skipped, found(), fits_.grid());
        judge_ridges(executor, fits_.grid(), found(), is_first, thresholds, sums_.data());
      }
      remove_ridges(executor, found(), skipped, image);
    });
  }

  Wander found() const { return {set_.data(), across_.grid(), lines_.grid()}; }

 private:
  GridBuffer<Executor, ColumnPower> parts_;
  Buffer<Executor, ColumnPower> columns_;
  Buffer<Executor, RidgeColumns> best_{1};
  Buffer<Executor, RidgeSet> set_{1};
  GridBuffer<Executor, SegmentFit> fits_;
  Buffer<Executor, RidgeSums> sums_{max_ridges};
  GridBuffer<Executor, Complex<float>> across_;
  GridBuffer<Executor, Complex<float>> lines_;
};

}  // namespace fourcorner::filter::deperiodic
