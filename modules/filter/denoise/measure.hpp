#pragma once

// Measures the noise where the scene is flattest. Half of a patch's frequencies say how flat it is,
// and the other half are measured, and the other way round. So a patch is never picked because its
// noise happens to be weak. The picking and the measuring take turns until they agree.

#include "filter/denoise/decide.hpp"
#include "filter/denoise/patches.hpp"

namespace fourcorner::filter::denoise {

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
    return !patch.is_spoilt &&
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
        const Patch patch = patches.each[index];
        return patch.is_spoilt ? Span{} : Span{patch.brightness, patch.brightness};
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
