#pragma once

// A Gauss-Newton step on each wave's amplitude, phase and frequency, fitted to the pixels.
//
// The fit is to the residual's Laplacian, which flattens a photo's spectrum, and blocks count
// inversely to their energy. So a patch of sky, where the wave shows clearly, outweighs all the
// foliage, and the error falls to that of rounding.

#include "filter/deperiodic/tone_set.hpp"

namespace fourcorner::filter::deperiodic {

/// Blocks start one pixel in, where the Laplacian does.
inline Extent blocks_of(Extent image) {
  return {(image.width - 2) / block_side, (image.height - 2) / block_side};
}

/// A block's centre, from -0.5 to 0.5 across the image.
FOURCORNER_HD float block_position(int block, int length) {
  return from_centre(static_cast<float>(block * block_side) + (block_side + 1) / 2.F, length) /
         static_cast<float>(length);
}

/// The weights' sums with 1, x, y, the brightness b, and their products.
struct WeightMoments {
  double one = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0, b = 0, bb = 0;

  FOURCORNER_HD WeightMoments operator+(const WeightMoments& o) const {
    return {one + o.one, x + o.x, y + o.y, xx + o.xx, xy + o.xy, yy + o.yy, b + o.b, bb + o.bb};
  }
};

/// The weighted sums of what is left of one wave with 1, x, y and the brightness.
struct WaveMoments {
  Complex<float> one{}, x{}, y{}, b{};
  float power = 0;
  float absent = 0, absent_anywhere = 0, misfit = 0;  ///< See `Wave`.

  FOURCORNER_HD WaveMoments operator+(const WaveMoments& o) const {
    return {one + o.one,
            x + o.x,
            y + o.y,
            b + o.b,
            power + o.power,
            absent + o.absent,
            absent_anywhere + o.absent_anywhere,
            misfit + o.misfit};
  }
};

struct RefineScratch {
  Grid<float> laplacian;  ///< It covers the blocks.
  Grid<float> energy;
  Grid<float> weights;
  Grid<float> levels;
  Grid<bool> skipped;  ///< It marks the blocks that touch a skipped pixel.
  double* total_energy;
  WeightMoments* weight_moments;
  WaveMoments* wave_moments;
};

/// A GPU loads one row of a block in two steps if it knows the alignment, and in eight otherwise.
struct alignas(16) BlockRow {
  float values[block_side];

  static FOURCORNER_HD BlockRow of(Grid<float> laplacian, int column, int y) {
    return *reinterpret_cast<const BlockRow*>(&laplacian(column * block_side, y));
  }
};

template <class Executor>
void mark_skipped_blocks(Executor& executor, Grid<std::uint8_t> pixels, const int* count,
                         Grid<bool> blocks) {
  executor.for_each(blocks.size, [=] FOURCORNER_DEVICE(int column, int row) {
    int any = 0;
    for (int y = 0; y < block_side + 2 && *count != 0; ++y) {
      for (int x = 0; x < block_side + 2; ++x)
        any |= pixels(column * block_side + x, row * block_side + y);
    }
    blocks(column, row) = any != 0;
  });
}

template <class Executor>
void weigh_blocks(Executor& executor, Grid<float> residual, RefineScratch scratch) {
  const Grid<float> laplacian = scratch.laplacian;
  const Grid<float> energy = scratch.energy;
  executor.for_each(laplacian.size, [=] FOURCORNER_DEVICE(int x, int y) {
    laplacian(x, y) = 4 * residual(x + 1, y + 1) - residual(x, y + 1) - residual(x + 2, y + 1) -
                      residual(x + 1, y) - residual(x + 1, y + 2);
  });
  executor.reduce(
      energy.size,
      [=] FOURCORNER_DEVICE(int column, int row) {
        float sums[block_side] = {};
        for (int y = 0; y < block_side; ++y) {
          const auto [values] = BlockRow::of(laplacian, column, row * block_side + y);
          for (int x = 0; x < block_side; ++x) sums[x] += values[x] * values[x];
        }
        float sum = 0;
        for (const float part : sums) sum += part;
        // Four pixels of the block give its brightness well enough.
        const float* const inner = &residual(column * block_side + 2, row * block_side + 2);
        const float* const lower = &residual(column * block_side + 2, row * block_side + 7);
        scratch.levels(column, row) = (inner[0] + inner[5] + lower[0] + lower[5]) / 4;
        return double{energy(column, row) = scratch.skipped(column, row) ? 0 : sum};
      },
      scratch.total_energy);
  executor.reduce(
      energy.size,
      [=] FOURCORNER_DEVICE(int column, int row) {
        float nearby = 0;
        for (int v = row - 1; v <= row + 1; ++v) {
          for (int u = column - 1; u <= column + 1; ++u) {
            nearby += energy(algo::clamp(u, 0, energy.size.width - 1),
                             algo::clamp(v, 0, energy.size.height - 1));
          }
        }
        // The floor keeps one blank block from being all the evidence.
        const float mean =
            static_cast<float>(*scratch.total_energy) / static_cast<float>(energy.size.area()) +
            1e-20F;
        const double weight = scratch.weights(column, row) =
            scratch.skipped(column, row) ? 1e-12F : 1 / (nearby / (9 * mean) + 0.003F);
        const double level = scratch.levels(column, row);
        const double x = block_position(column, residual.size.width);
        const double y = block_position(row, residual.size.height);
        return WeightMoments{
            weight,         weight * x,     weight * y,     weight * x * x,
            weight * x * y, weight * y * y, weight * level, weight * level * level};
      },
      scratch.weight_moments);
}

/// The sum over a block of the Laplacian times the wave's conjugate.
FOURCORNER_HD Complex<float> project_block(Grid<float> laplacian, const WaveTables& tables,
                                           int wave, int column, int row) {
  float re[block_side] = {};
  float im[block_side] = {};
  for (int y = row * block_side; y < (row + 1) * block_side; ++y) {
    const Complex<float> down = tables.down(y + 1, wave);
    const auto [values] = BlockRow::of(laplacian, column, y);
    for (int x = 0; x < block_side; ++x) {
      re[x] += values[x] * down.re;
      im[x] += values[x] * down.im;
    }
  }
  Complex<float> sum{};
  for (int x = 0; x < block_side; ++x) {
    sum = sum + Complex<float>{re[x], im[x]} * tables.across(column * block_side + x + 1, wave);
  }
  return sum.conjugate();
}

/// Flickering light multiplies the picture, so its bands grow from nothing at black. Any other
/// growth is chance, and is dropped.
FOURCORNER_HD float as_far_as_it_multiplies(float growth, float level, const UnitScale& unit) {
  if (growth <= 0) return 0;
  // A camera adds an offset, so black lies between zero and the darkest pixel.
  const float black =
      algo::clamp(level - 1 / growth, algo::lesser(unit.map(0), unit.low), unit.low);
  return algo::ramp(growth * (level - black), 0.35F, 0.6F) / algo::greater(level - black, 0.01F);
}

/// Fits a plane to what is left: its height corrects the amplitude, and its slope the frequency.
FOURCORNER_HD void update_wave(Wave& wave, const WaveMoments& left, const WeightMoments& weights,
                               const UnitScale& unit, Extent image) {
  const float scale = wave.per_block / static_cast<float>(weights.one);
  wave.absent = left.absent / static_cast<float>(weights.one);
  wave.misfit = left.misfit / static_cast<float>(weights.one);
  wave.absent_anywhere =
      left.absent_anywhere * block_side * block_side / static_cast<float>(image.area());
  const auto level = static_cast<float>(weights.b / weights.one);
  const float at_new_level = algo::greater(1 + wave.growth * (level - wave.level), 0.1F);
  wave.amplitude = wave.amplitude * at_new_level + left.one * scale;
  // Waves that the calm blocks cannot tell apart would drive each other up.
  const float most = 4 * wave.spectral_amplitude.power();
  if (wave.amplitude.power() > most)
    wave.amplitude = wave.amplitude * std::sqrt(most / wave.amplitude.power());
  wave.growth /= at_new_level;
  wave.level = level;

  const double mean_x = weights.x / weights.one;
  const double mean_y = weights.y / weights.one;
  const double xx = weights.xx / weights.one - mean_x * mean_x + 1e-5;
  const double xy = weights.xy / weights.one - mean_x * mean_y;
  const double yy = weights.yy / weights.one - mean_y * mean_y + 1e-5;
  if (wave.amplitude.power() < 1e-16F) return;
  const Complex<float> to_phase = wave.amplitude.conjugate() * (scale / wave.amplitude.power());
  const double level_variance = weights.bb / weights.one - algo::square<double>(level) + 1e-3;
  const double growth = wave.growth + ((left.b - left.one * level) * to_phase).re / level_variance;
  const double doubt = std::sqrt(left.power * to_phase.power() / (2 * level_variance)) + 1e-9;
  wave.growth = algo::ramp(static_cast<float>(growth / doubt), 2.5F, 4.F) *
                as_far_as_it_multiplies(static_cast<float>(growth), level, unit);
  if (wave.at_nyquist) return;
  const double phase_x = ((left.x - left.one * static_cast<float>(mean_x)) * to_phase).im;
  const double phase_y = ((left.y - left.one * static_cast<float>(mean_y)) * to_phase).im;
  // The corrections are in turns across the image. The fit is linear only up to a quarter turn.
  const double to_turns = 1 / ((xx * yy - xy * xy) * 2 * algo::pi);
  const double turns_x = algo::clamp((yy * phase_x - xy * phase_y) * to_turns, -0.25, 0.25);
  const double turns_y = algo::clamp((xx * phase_y - xy * phase_x) * to_turns, -0.25, 0.25);
  wave.fx += turns_x / image.width;
  wave.fy += turns_y / image.height;
  wave.amplitude = wave.amplitude * algo::phasor(-turns_x * mean_x - turns_y * mean_y);
}

template <class Executor>
void refine_waves(Executor& executor, Grid<float> residual, WaveTables tables,
                  RefineScratch scratch, const UnitScale* unit, ToneSet* tones) {
  const Extent image = residual.size;
  weigh_blocks(executor, residual, scratch);
  executor.reduce_each(
      &tones->count, max_tones, scratch.weights.size,
      [=] FOURCORNER_DEVICE(int wave, int column, int row) {
        const Complex<float> found = project_block(scratch.laplacian, tables, wave, column, row);
        const float weight = scratch.weights(column, row);
        const Complex<float> left = found * weight;
        // Where the wave is absent, what is left is its opposite. Chance gives its like as often.
        const Wave& own = tones->waves[wave];
        const Complex<float> share = found * own.amplitude.conjugate() *
                                     algo::quotient(own.per_block, own.amplitude.power() + 1e-20F);
        const auto near = [&](float value) {
          return algo::quotient(1, 1 + 4 * (share - Complex<float>{value, 0}).power());
        };
        const float absent = scratch.skipped(column, row) ? 0 : near(-1) - near(1);
        return WaveMoments{left,
                           left * block_position(column, image.width),
                           left * block_position(row, image.height),
                           left * scratch.levels(column, row),
                           left.power(),
                           weight * absent,
                           absent,
                           weight * (1 - near(0))};
      },
      scratch.wave_moments,
      [=] FOURCORNER_DEVICE(int wave) {
        update_wave(tones->waves[wave], scratch.wave_moments[wave], *scratch.weight_moments, *unit,
                    image);
      });
  settle_waves(executor, tones, tables);
}

}  // namespace fourcorner::filter::deperiodic
