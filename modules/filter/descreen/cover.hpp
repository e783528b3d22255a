#pragma once

// Measures where exactly the screens lie. Each small cell near a screened tile is tested for that
// tile's lattice. Dots vanish in solid ink, in bare paper and at sharp edges, so gaps are closed.

#include "filter/descreen/lattice.hpp"
#include "filter/robust_range.hpp"

namespace fourcorner::filter::descreen {

inline constexpr int cell_side = Claim::side;

/// The tiles of both scales.
struct TileScreens {
  Grid<TileScreen> fine;
  Grid<TileScreen> coarse;
};

/// A fine tile takes a coarse screen's harmonics for screens, but they are weaker.
template <class Executor>
void merge_scales(Executor& executor, TileScreens screens, int* found) {
  executor.reduce(
      screens.fine.size,
      [=] FOURCORNER_DEVICE(int column, int row) {
        TileScreen& fine = screens.fine(column, row);
        const TileScreen coarse = screens.coarse(column / 2, row / 2);
        const bool is_coarse = coarse.inks > 0 && coarse.lattices[0].frequency() < 0.08F;
        if (is_coarse && coarse.amplitude > 1.1F * fine.amplitude) fine = coarse;
        return fine.inks > 0 ? 1 : 0;
      },
      found);
}

/// The index of the nearest screened tile that is within two of a cell, or -1.
FOURCORNER_HD int nearest_screen(Grid<TileScreen> tiles, int column, int row) {
  constexpr int cells = tile_side / 2 / cell_side;
  int nearest = -1;
  int least = INT32_MAX;
  for (int v = algo::greater(row / cells - 2, 0); v <= row / cells + 2 && v < tiles.size.height;
       ++v) {
    for (int u = algo::greater(column / cells - 2, 0);
         u <= column / cells + 2 && u < tiles.size.width; ++u) {
      const int distance = algo::square(2 * (column - u * cells) + 1 - cells) +
                           algo::square(2 * (row - v * cells) + 1 - cells);
      if (tiles(u, v).inks == 0 || distance >= least) continue;
      least = distance;
      nearest = v * tiles.size.width + u;
    }
  }
  return nearest;
}

/// What is measured in a window of about four dots round a cell.
struct Window {
  float mean;
  float screen_share;  ///< The screen makes up this share of the window's variation.
};

FOURCORNER_HD Window window_at(Grid<float> image, const TileScreen& screen, int column, int row) {
  constexpr int side = 16;
  const int step =
      algo::greater(static_cast<int>(0.25F / screen.lattices[0].frequency() + 0.35F), 1);
  const auto start = [&](int cell, int length) {
    return algo::greater(
        algo::lesser(cell * cell_side + cell_side / 2 - step * side / 2, length - step * side), 0);
  };
  const int left = start(column, image.size.width);
  const int top = start(row, image.size.height);
  if (left + step * side > image.size.width || top + step * side > image.size.height) return {};
  // A parabola is as good a window as any here. It sums to 1.
  const auto window = [](int i) { return static_cast<float>((i + 1) * (side - i)) / 816; };
  const float origin = image(left, top);
  float mean = 0;
  float variance = 0;
  float tilt_x = 0;
  float tilt_y = 0;
  for (int v = 0; v < side; ++v) {
    FOURCORNER_UNROLL
    for (int u = 0; u < side; ++u) {
      const float value = image(left + u * step, top + v * step) - origin;
      mean += window(u) * window(v) * value;
      variance += window(u) * window(v) * value * value;
      tilt_x += window(u) * window(v) * value * (static_cast<float>(u) - 7.5F);
      tilt_y += window(u) * window(v) * value * (static_cast<float>(v) - 7.5F);
    }
  }
  // Without the tilt, the edge of a photo does not drown its last dots.
  constexpr float window_variance = 14.25F;
  variance -= mean * mean + (tilt_x * tilt_x + tilt_y * tilt_y) / window_variance;
  float power = 0;
  for (int ink = 0; ink < screen.inks; ++ink) {
    const Complex<float> by_x = algo::phasor(screen.lattices[ink].fx * static_cast<float>(step));
    const Complex<float> by_y = algo::phasor(screen.lattices[ink].fy * static_cast<float>(step));
    Complex<float> waves[2] = {};
    for (int v = 0; v < side; ++v) {
      Complex<float> sums[2] = {};
      FOURCORNER_UNROLL
      for (int u = 0; u < side; ++u) {
        const Complex<float> value{
            window(u) * (image(left + u * step, top + v * step) - origin - mean), 0};
        sums[0] = sums[0] * by_x + value;
        sums[1] = sums[1] * by_y.conjugate() + value;
      }
      waves[0] = waves[0] * by_y + sums[0] * window(v);
      waves[1] = waves[1] * by_x + sums[1] * window(v);
    }
    // A stroke of a letter may match one wave, but not both.
    power += 4 * algo::lesser(waves[0].power(), waves[1].power());
  }
  return {origin + mean, power / (variance + algo::square(screen.amplitude / 20))};
}

/// Marks a cell that is mostly ink, on a page that is mostly paper.
inline constexpr float inky = -1;

template <class Executor>
void test_cells(Executor& executor, Grid<float> image, const UnitScale* scale,
                Grid<TileScreen> tiles, Grid<int> sources, Grid<float> cover) {
  executor.for_each(cover.size, 512, [=] FOURCORNER_DEVICE(int column, int row) {
    const int source = sources(column, row) = nearest_screen(tiles, column, row);
    cover(column, row) = 0;
    if (source < 0) return;
    const Window window = window_at(image, tiles.data[source], column, row);
    const float share = algo::ramp(window.screen_share, 0.08F, 0.16F);
    const bool is_inky = scale->low < -0.45F && window.mean < scale->low + 0.4F;
    cover(column, row) = share < 1 && is_inky ? inky : share;
  });
}

/// In a photo's shadows the dots run together. So ink is covered too if it leads straight to a
/// screen, with no paper between.
template <class Executor>
void follow_ink(Executor& executor, Grid<float> from, float unreached, Grid<float> to) {
  executor.for_each(to.size, 8, [=] FOURCORNER_DEVICE(int column, int row) {
    to(column, row) = from(column, row);
    if (from(column, row) != inky) return;
    float best = unreached;
    for (int direction = 0; direction < 4 && best < 1; ++direction) {
      for (int distance = 1; distance <= 24; ++distance) {
        const int step = direction % 2 == 0 ? distance : -distance;
        const int u = direction < 2 ? column + step : column;
        const int v = direction < 2 ? row : row + step;
        if (u < 0 || v < 0 || u >= to.size.width || v >= to.size.height) break;
        if (from(u, v) == inky) continue;
        if (from(u, v) == 1) best = 1;
        break;
      }
    }
    to(column, row) = best;
  });
}

/// How far a cell looks. A stride is one cell, or more for a coarse screen.
struct Neighbourhood {
  int strides;
  int cells;
};

enum class Pick { most, least };

/// The most or the least of `from` in the neighbourhood, along the rows or down the columns. Beyond
/// the image there is nothing to look at.
template <class Executor>
void spread_cover(Executor& executor, Grid<float> from, Grid<int> sources, const TileScreen* tiles,
                  Neighbourhood within, Pick pick, bool down, Grid<float> to) {
  executor.for_each(to.size, 8, [=] FOURCORNER_DEVICE(int column, int row) {
    const int source = sources(column, row);
    float value = from(column, row);
    if (source >= 0) {
      const int stride = 1 + static_cast<int>(0.11F / tiles[source].lattices[0].frequency());
      const int cells = within.cells + within.strides * stride;
      const int here = down ? row : column;
      const int last = algo::lesser(here + cells, (down ? to.size.height : to.size.width) - 1);
      for (int i = algo::greater(here - cells, 0); i <= last; ++i) {
        const float other = down ? from(column, i) : from(i, row);
        value = pick == Pick::most ? algo::greater(value, other) : algo::lesser(value, other);
      }
    }
    to(column, row) = value;
  });
}

/// Returns how much of the smoothed image a pixel takes, from the four cells around it.
template <class Read>
FOURCORNER_HD float cover_at(Extent cells, int x, int y, Read read) {
  constexpr int half = cell_side / 2;
  const int column = (x + half) / cell_side;
  const int row = (y + half) / cell_side;
  const float right = (static_cast<float>((x + half) % cell_side) + 0.5F) / cell_side;
  const float below = (static_cast<float>((y + half) % cell_side) + 0.5F) / cell_side;
  const auto in_row = [&](int v) {
    return algo::mix(read(algo::greater(column - 1, 0), v),
                     read(algo::lesser(column, cells.width - 1), v), right);
  };
  return algo::mix(in_row(algo::greater(row - 1, 0)), in_row(algo::lesser(row, cells.height - 1)),
                   below);
}

}  // namespace fourcorner::filter::descreen
