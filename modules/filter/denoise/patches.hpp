#pragma once

// The patches in which the noise is measured, and their spectra.

#include "filter/denoise/noise.hpp"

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
  float kurtosis;     ///< Of the differences between its pixels. That of noise is 3.
  bool is_spoilt;     ///< It has holes, or a hot pixel that outweighs all else.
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

/// Adds a quarter of the block's powers to `powers`.
FOURCORNER_HD void add_powers(const float* corner, std::ptrdiff_t stride, float* powers) {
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
}

FOURCORNER_HD bool is_blank(const float* corner, std::ptrdiff_t stride) {
  for (int i = 1; i < bands; ++i) {
    if (corner[i / spectrum_side * stride + i % spectrum_side] != corner[0]) return false;
  }
  return true;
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
        for (int i = 0; i < 4; ++i) {
          const float* const block = corner + (i % 2 + i / 2 * stride) * spectrum_side;
          add_powers(block, stride, powers);
          has_blank = has_blank || is_blank(block, stride);
        }
        FOURCORNER_UNROLL
        for (int band = 0; band < bands; ++band) patches.power(part, band, index) = powers[band];
        if (part != 0) return;
        Patch patch = describe_patch(corner, stride);
        patch.is_saturated |= has_blank;
        patch.is_spoilt = patch.kurtosis > 80;
        for (int i = 0; i < cell_side * cell_side && holes.marks.data != nullptr; ++i)
          patch.is_spoilt |= holes.at(canvas.column(left + cell_side + i % cell_side),
                                      canvas.row(top + cell_side + i / cell_side));
        patches.each[index] = patch;
      });
}

}  // namespace fourcorner::filter::denoise
