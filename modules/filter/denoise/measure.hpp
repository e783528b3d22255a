#pragma once

// Measures the noise where the scene is flattest. Half of a patch's frequencies say how flat it is,
// and the other half are measured, and the other way round. So a patch is never picked because its
// noise happens to be weak. The picking and the measuring take turns until they agree.

#include "filter/denoise/colors.hpp"
#include "filter/denoise/decide.hpp"

namespace fourcorner::filter::denoise {
namespace one_lane {

using Values = float;
FOURCORNER_HD float mul_add(float a, float b, float c) { return a * b + c; }
#define FOURCORNER_LANE_CODE FOURCORNER_HD
#include "filter/denoise/dct.inl"
#undef FOURCORNER_LANE_CODE

}  // namespace one_lane

struct Patch {
  float brightness;
  float kurtosis;  ///< Of the differences between its pixels. That of noise is 3.
  bool has_holes;
  bool is_saturated;  ///< Many of its pixels have its highest value, or a block has only one.
};

/// Whole cells, from all over the picture.
struct Patches {
  static constexpr int per_row = 128;

  explicit Patches(const Canvas& canvas)
      : cells{canvas.picture.width / cell_side, canvas.picture.height / cell_side},
        count(static_cast<int>(algo::lesser<std::size_t>(cells.area(), 1024))),
        rows{per_row, algo::ceil_div(count, per_row)} {}

  /// Its first pixel in the picture.
  FOURCORNER_HD Extent corner(int index) const {
    // The irregular step keeps them from lining up.
    const std::size_t first = index * cells.area() / count;
    const std::size_t cell =
        first + index * 40503U / 64 % ((index + 1) * cells.area() / count - first);
    return {static_cast<int>(cell % cells.width) * cell_side,
            static_cast<int>(cell / cells.width) * cell_side};
  }
  FOURCORNER_HD float& power(int part, int band, int index) const {
    return powers[(part * bands + band) * count + index];
  }

  Extent cells;
  int count;
  Extent rows;
  Patch* each = nullptr;
  float* powers = nullptr;
  float* weights =
      nullptr;  ///< Each part has one for each half of the frequencies, and each patch.
};

/// Adds a quarter of the block's powers to `powers`. Returns whether it has only one value.
FOURCORNER_HD bool add_powers(const float* corner, std::ptrdiff_t stride, float* powers) {
  float columns[bands];
  FOURCORNER_UNROLL
  for (int y = 0; y < spectrum_side; ++y)
    one_lane::forward<spectrum_side, spectrum_side>(corner + y * stride, columns + y);
  float block[bands];
  FOURCORNER_UNROLL
  for (int x = 0; x < spectrum_side; ++x)
    one_lane::forward<spectrum_side, spectrum_side>(&columns[x * spectrum_side], block + x);
  FOURCORNER_UNROLL
  for (int v = 0; v < spectrum_side; ++v) {
    FOURCORNER_UNROLL
    for (int k = v * spectrum_side; k < (v + 1) * spectrum_side; ++k)
      powers[k] += algo::square(block[k]) / 4;
  }
  return block[1] == 0 && block[spectrum_side] == 0 && block[bands - 1] == 0;
}

FOURCORNER_HD Patch describe_patch(const float* corner, std::ptrdiff_t stride) {
  float sums[cell_side] = {};
  float highest[cell_side];
  float squares[cell_side] = {};
  float fourths[cell_side] = {};
  FOURCORNER_UNROLL
  for (float& each : highest) each = -FLT_MAX;
  for (const float* row = corner; row < corner + cell_side * stride; row += stride) {
    FOURCORNER_UNROLL
    for (int x = 0; x < cell_side; ++x) {
      const float bend = algo::square(4 * row[x] - row[x - 2] - row[x + 2] - row[x - 2 * stride] -
                                      row[x + 2 * stride]);
      sums[x] += row[x];
      highest[x] = algo::greater(highest[x], row[x]);
      squares[x] += bend;
      fourths[x] += bend * bend;
    }
  }
  FOURCORNER_UNROLL
  for (int x = 1; x < cell_side; ++x) {
    sums[0] += sums[x];
    highest[0] = algo::greater(highest[0], highest[x]);
    squares[0] += squares[x];
    fourths[0] += fourths[x];
  }
  int at_top = 0;
  for (const float* row = corner; row < corner + cell_side * stride; row += stride) {
    FOURCORNER_UNROLL
    for (int x = 0; x < cell_side; ++x) at_top += row[x] == highest[0] ? 1 : 0;
  }
  constexpr int area = cell_side * cell_side;
  return {sums[0] / area, (area * fourths[0] + 3e-30F) / (squares[0] * squares[0] + 1e-30F), false,
          8 * at_top > area};
}

template <class Executor>
void read_patches(Executor& executor, Canvas canvas, float* parts, int count, Holes holes,
                  Patches patches) {
  // Short rows spread the few patches over all of a GPU.
  executor.for_each(
      {2, algo::ceil_div(patches.count, 2) * count}, 1000, [=] FOURCORNER_DEVICE(int x, int y) {
        const int part = y % count;
        const int index = y / count * 2 + x;
        if (index >= patches.count) return;
        // Off a codec's grid, its blocks and its doubled colours leave no gaps in the spectrum.
        const int left = patches.corner(index).width + 3;
        const int top = patches.corner(index).height + 3;
        const std::ptrdiff_t stride = canvas.size.width;
        const float* const corner = &canvas.plane(parts, part)(left + cell_side, top + cell_side);
        float powers[bands] = {};
        bool has_blank = false;
        for (int i = 0; i < 4; ++i)
          has_blank |=
              add_powers(corner + (i % 2 + i / 2 * stride) * spectrum_side, stride, powers);
        FOURCORNER_UNROLL
        for (int band = 0; band < bands; ++band) patches.power(part, band, index) = powers[band];
        if (part != 0) return;
        Patch patch = describe_patch(corner, stride);
        patch.is_saturated |= has_blank;
        for (int i = 0; i < cell_side * cell_side && holes.marks.data != nullptr; ++i)
          patch.has_holes |= holes.at(canvas.column(left + cell_side + i % cell_side),
                                      canvas.row(top + cell_side + i / cell_side));
        patches.each[index] = patch;
      });
}

struct Span {
  float low = FLT_MAX;
  float high = -FLT_MAX;

  FOURCORNER_HD Span operator+(Span b) const {
    return {algo::lesser(low, b.low), algo::greater(high, b.high)};
  }
  /// Black bars and burnt-out highlights have no noise. Anything else that is so flat shows that
  /// the picture is clean.
  FOURCORNER_HD bool counts(const Patch& patch) const {
    const float rim = (high - low) / 10;
    return !patch.has_holes &&
           (!patch.is_saturated || (patch.brightness > low + rim && patch.brightness < high - rim));
  }
};

/// Weighted sums over the patches, for a line through their variances.
struct LineSums {
  float weight = 0;
  float x = 0;
  float xx = 0;
  float y = 0;
  float xy = 0;
  float picked = 0;
  float kurtosis = 0;
  float fitting = 0;
  float counted = 0;
  float even = 0;

  FOURCORNER_HD LineSums operator+(const LineSums& b) const {
    return {weight + b.weight,
            x + b.x,
            xx + b.xx,
            y + b.y,
            xy + b.xy,
            picked + b.picked,
            kurtosis + b.kurtosis,
            fitting + b.fitting,
            counted + b.counted,
            even + b.even};
  }
  FOURCORNER_HD Growth growth() const {
    if (weight == 0) return {0, 0};
    const float middle = x / weight;
    // Patches of nearly one brightness say little of the slope.
    const float slope = (xy - middle * y) / (xx - middle * x + 3e-4F * weight);
    return {middle, slope * weight / (y + 1e-30F)};
  }
};

struct Ratio {
  float sum = 0;
  float weight = 0;

  FOURCORNER_HD Ratio operator+(Ratio b) const { return {sum + b.sum, weight + b.weight}; }
};

FOURCORNER_HD int half_of(int band) { return (band + band / spectrum_side) % 2; }

FOURCORNER_HD bool is_finest(int band) {
  return band % spectrum_side >= 5 && band / spectrum_side >= 5;
}

/// For a patch with so many times the noise's power.
FOURCORNER_HD float weight_for(float ratio) {
  return 1 / (1 + algo::square(algo::square(algo::square(ratio / 0.95F))));
}

/// Weighs each patch by how it compares with the noise as last measured, and fits the growth.
template <class Executor>
void pick_patches(Executor& executor, Patches patches, int count, bool is_first, const Span* span,
                  LineSums* sums, Measured* measured) {
  executor.reduce_each(
      nullptr, count, patches.rows,
      [=] FOURCORNER_DEVICE(int part, int x, int y) {
        const int index = y * Patches::per_row + x;
        if (index >= patches.count) return LineSums{};
        const Patch patch = patches.each[index];
        const Measured& last = measured[part];
        const float level = is_first ? 1 : last.growth.level_at(patch.brightness);
        // A black background has next to no noise, and says little of the rest.
        const float say = !span->counts(patch) ? 0
                          : is_first           ? 1
                                     : algo::lesser(6 * level / last.growth.level_at(0), 1.F);
        float ratios[2] = {1e-12F, 1e-12F};
        float expected[2] = {};
        float finest = 0;
        FOURCORNER_UNROLL
        for (int band = 1; band < bands; ++band) {
          const float share = is_first ? 1 : last.says[band];
          ratios[half_of(band)] += patches.power(part, band, index) * share;
          if (is_finest(band)) finest += patches.power(part, band, index) / 9;
          expected[half_of(band)] += is_first ? 1 : last.spectrum[band] * share;
        }
        const float usual = is_first ? 0 : last.mean_from(5) * level;
        const bool is_even = finest > 0.6F * usual && finest < 1.6F * usual;
        float weights[2];
        float fitting = 0;
        for (int half = 0; half < 2; ++half) ratios[half] /= expected[half];
        for (int half = 0; half < 2; ++half) {
          const float other = ratios[1 - half] / level;
          weights[half] = say * (is_first ? 1 : weight_for(other / last.tolerance));
          fitting += say * weight_for(other);
          patches.weights[(2 * part + half) * patches.count + index] = weights[half];
        }
        const float picked = weights[0] + weights[1];
        const float precision = say / (level * level);
        const float weight = picked * precision;
        const float variance = (weights[0] * ratios[0] + weights[1] * ratios[1]) * precision;
        const float at = patch.brightness;
        return LineSums{weight,
                        weight * at,
                        weight * at * at,
                        variance,
                        variance * at,
                        picked,
                        picked * algo::lesser(patch.kurtosis, 9.F),
                        fitting,
                        2 * say,
                        is_even ? 2 * say : 0};
      },
      sums,
      [=] FOURCORNER_DEVICE(int part) {
        measured[part].growth = sums[part].growth();
        measured[part].kurtosis = sums[part].kurtosis / (sums[part].picked + 1e-30F);
        measured[part].picked = sums[part].fitting / (sums[part].counted + 1e-30F);
        // Where the noise is uneven, ever fewer and smoother patches would be picked.
        const float lack = 0.12F * sums[part].counted / (sums[part].picked + 1e-3F);
        measured[part].tolerance =
            is_first ? 1 : algo::clamp(measured[part].tolerance * std::sqrt(lack), 1.F, 3.F);
        measured[part].even = sums[part].even / (sums[part].counted + 1e-30F);
        measured[part].flicker = 0;
      });
}

template <class Executor>
void measure_spectra(Executor& executor, Patches patches, int count, Ratio* sums,
                     Measured* measured) {
  executor.reduce_each(
      nullptr, count * bands, {patches.count, 1},
      [=] FOURCORNER_DEVICE(int item, int index, int /*y*/) {
        const int part = item / bands;
        const float weight =
            patches.weights[(2 * part + half_of(item % bands)) * patches.count + index];
        return Ratio{algo::quotient(weight * patches.power(0, item, index),
                                    measured[part].growth.level_at(patches.each[index].brightness)),
                     weight};
      },
      sums,
      [=] FOURCORNER_DEVICE(int item) {
        measured[item / bands].spectrum[item % bands] =
            sums[item].sum / (sums[item].weight + 1e-30F) + 1e-12F;
      });
  executor.for_each({bands, count}, [=] FOURCORNER_DEVICE(int band, int part) {
    Measured& own = measured[part];
    const int v = band / spectrum_side;
    const auto squared_frequency = static_cast<float>(algo::square(band % spectrum_side) + v * v);
    // A scene shows most at low frequencies, and a codec may have left nothing at high ones.
    own.says[band] =
        1 / (std::sqrt(4 + squared_frequency) * (own.spectrum[band] + 0.1F * own.middling()));
  });
}

template <class Executor>
void measure_span(Executor& executor, Patches patches, Span* span) {
  executor.reduce(
      {patches.count, 1},
      [=] FOURCORNER_DEVICE(int index, int /*y*/) {
        return Span{patches.each[index].brightness, patches.each[index].brightness};
      },
      span);
}

/// `errors` are those of WarpTiles. A cut or a flash spoils some frames, and a copy has no error.
template <class Executor>
void measure_flicker(Executor& executor, Patches patches, const WarpTiles& job, int part,
                     Ratio* sums, Measured* measured) {
  executor.reduce_each(
      nullptr, job.count, patches.rows,
      [=] FOURCORNER_DEVICE(int frame, int x, int y) {
        const int index = y * Patches::per_row + x;
        if (index >= patches.count) return Ratio{};
        const float* const halves = patches.weights + 2 * part * patches.count + index;
        const float weight = halves[0] * halves[patches.count];
        if (weight < 0.1F) return Ratio{};
        const auto [left, top] = patches.corner(index);
        const Grid<float> errors{job.errors, job.canvas.size};
        const int first = frame * job.canvas.spots.height + (top + cell_side) / spot_side;
        float sum = 0;
        for (int i = 0; i < cell_side * cell_side / spot_side; ++i)
          sum += errors(left + cell_side + i % cell_side, first + i / cell_side);
        const float level = measured[part].growth.level_at(patches.each[index].brightness);
        // The mean of the logarithms hardly feels a few patches with something moving in them.
        return Ratio{weight * std::log(sum / (2 * cell_side * cell_side * level) +
                                       1e-4F * measured[part].middling()),
                     weight};
      },
      sums);
  const int count = job.count;
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
    Measured& own = measured[part];
    for (int frame = 0; frame < count; ++frame) {
      const float error =
          sums[frame].weight > 0 ? std::exp(sums[frame].sum / sums[frame].weight) : 0;
      if (error > own.middling() / 100 && (own.flicker == 0 || error < own.flicker))
        own.flicker = error;
    }
  });
}

template <class Executor>
class Meter {
 public:
  explicit Meter(const Canvas& canvas) : canvas_(canvas), patches_(canvas) {
    patches_.each = each_.data();
    patches_.powers = powers_.data();
    patches_.weights = weights_.data();
  }

  bool has_patches() const { return patches_.count > 0; }

  const Measured* measure(Executor& executor, float* parts, int count, Holes holes) {
    read_patches(executor, canvas_, parts, count, holes, patches_);
    measure_span(executor, patches_, span_.data());
    for (int turn = 0; turn < 8; ++turn) {
      pick_patches(executor, patches_, count, turn == 0, span_.data(), lines_.data(),
                   measured_.data());
      measure_spectra(executor, patches_, count, ratios_.data(), measured_.data());
    }
    return measured_.data();
  }

  /// Adds to what `measure` gave.
  void compare(Executor& executor, const WarpTiles& job, int part) {
    measure_flicker(executor, patches_, job, part, ratios_.data(), measured_.data());
  }

 private:
  Canvas canvas_;
  Patches patches_;
  std::size_t room_ = patches_.count + 1U;
  Buffer<Executor, Patch> each_{room_};
  Buffer<Executor, float> powers_{room_ * max_parts * bands};
  Buffer<Executor, float> weights_{room_ * max_parts * 2};
  Buffer<Executor, Span> span_{1};
  Buffer<Executor, LineSums> lines_{max_parts};
  Buffer<Executor, Ratio> ratios_{max_parts * bands};
  Buffer<Executor, Measured> measured_{max_parts};
};

}  // namespace fourcorner::filter::denoise
