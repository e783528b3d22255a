#pragma once

// Step 2: a Gauss-Newton step on each wave's amplitude, phase and frequency, fitted to the pixels.
//
// The fit is to the residual's Laplacian, which flattens a photo's spectrum, and blocks count
// inversely to their energy. So a patch of sky, where the wave shows clearly, outweighs all the
// foliage, and the error falls to that of rounding.

#include "filter/deperiodic/tone_set.hpp"

namespace fourcorner::filter::deperiodic {

inline constexpr int block_side = 8;

/// Blocks start one pixel in, where the Laplacian does.
inline Extent blocks_of(Extent image) {
  return {(image.width - 2) / block_side, (image.height - 2) / block_side};
}

/// A block's centre, from -0.5 to 0.5 across the image.
FOURCORNER_HD float block_position(int block, int length) {
  return from_centre(static_cast<float>(block * block_side) + (block_side + 1) / 2.F, length) /
         static_cast<float>(length);
}

/// The weights' sums with 1, x, y and their products.
struct WeightMoments {
  double one = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;

  FOURCORNER_HD WeightMoments operator+(const WeightMoments& b) const {
    return {one + b.one, x + b.x, y + b.y, xx + b.xx, xy + b.xy, yy + b.yy};
  }
};

/// The weighted sums of what is left of one wave with 1, x and y.
struct WaveMoments {
  Complex<float> one{}, x{}, y{};

  FOURCORNER_HD WaveMoments operator+(const WaveMoments& b) const {
    return {one + b.one, x + b.x, y + b.y};
  }
};

struct RefineScratch {
  Grid<float> laplacian;  ///< Covers the blocks.
  Grid<float> energy;
  Grid<float> weights;
  double* total_energy;
  WeightMoments* weight_moments;
  WaveMoments* wave_moments;
};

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
          const float* const values = &laplacian(column * block_side, row * block_side + y);
          for (int x = 0; x < block_side; ++x) sums[x] += values[x] * values[x];
        }
        float sum = 0;
        for (const float part : sums) sum += part;
        return double{energy(column, row) = sum};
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
        const double weight = scratch.weights(column, row) = 1 / (nearby / (9 * mean) + 0.003F);
        const double x = block_position(column, residual.size.width);
        const double y = block_position(row, residual.size.height);
        return WeightMoments{weight,         weight * x,     weight * y,
                             weight * x * x, weight * x * y, weight * y * y};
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
    const float* const values = &laplacian(column * block_side, y);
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

/// Fits a plane to what is left: its height corrects the amplitude, and its slope the frequency.
FOURCORNER_HD void update_wave(Wave& wave, const WaveMoments& left, const WeightMoments& weights,
                               Extent image) {
  const double laplacian_gain =
      4 - 2 * std::cos(2 * algo::pi * wave.fx) - 2 * std::cos(2 * algo::pi * wave.fy);
  const auto scale = static_cast<float>((wave.at_nyquist ? 1 : 2) /
                                        (laplacian_gain * block_side * block_side * weights.one));
  wave.amplitude = wave.amplitude + left.one * scale;

  const double mean_x = weights.x / weights.one;
  const double mean_y = weights.y / weights.one;
  const double xx = weights.xx / weights.one - mean_x * mean_x + 1e-5;
  const double xy = weights.xy / weights.one - mean_x * mean_y;
  const double yy = weights.yy / weights.one - mean_y * mean_y + 1e-5;
  if (wave.at_nyquist || wave.amplitude.power() < 1e-16F) return;
  const Complex<float> to_phase = wave.amplitude.conjugate() * (scale / wave.amplitude.power());
  const double phase_x = ((left.x - left.one * static_cast<float>(mean_x)) * to_phase).im;
  const double phase_y = ((left.y - left.one * static_cast<float>(mean_y)) * to_phase).im;
  // In turns across the image. Beyond a quarter, the fit is no longer linear.
  const double to_turns = 1 / ((xx * yy - xy * xy) * 2 * algo::pi);
  const double turns_x = algo::clamp((yy * phase_x - xy * phase_y) * to_turns, -0.25, 0.25);
  const double turns_y = algo::clamp((xx * phase_y - xy * phase_x) * to_turns, -0.25, 0.25);
  wave.fx += turns_x / image.width;
  wave.fy += turns_y / image.height;
  wave.amplitude = wave.amplitude * algo::phasor(-turns_x * mean_x - turns_y * mean_y);
}

/// Works on the first `*count` waves.
template <class Executor>
void refine_waves(Executor& executor, Grid<float> residual, WaveTables tables,
                  RefineScratch scratch, const int* count, ToneSet* tones) {
  const Extent image = residual.size;
  weigh_blocks(executor, residual, scratch);
  executor.reduce_each(
      count, max_tones, scratch.weights.size,
      [=] FOURCORNER_DEVICE(int wave, int column, int row) {
        const Complex<float> left = project_block(scratch.laplacian, tables, wave, column, row) *
                                    scratch.weights(column, row);
        return WaveMoments{left, left * block_position(column, image.width),
                           left * block_position(row, image.height)};
      },
      scratch.wave_moments);
  executor.for_each({max_tones, 1}, [=] FOURCORNER_DEVICE(int index, int /*y*/) {
    if (index < *count)
      update_wave(tones->waves[index], scratch.wave_moments[index], *scratch.weight_moments, image);
  });
}

}  // namespace fourcorner::filter::deperiodic
