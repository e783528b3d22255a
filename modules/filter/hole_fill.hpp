#pragma once

// Holes are filled from a pyramid of weighted means: each level takes what it lacks from the next
// coarser one. So a fill meets its rim without a step, and a filter finds no edge there.

#include <array>

#include "filter/pixel_ops.hpp"

namespace fourcorner::filter {
namespace hole_fill {

struct Cell {
  double value;
  float weight;  ///< 1 for a cell that needs nothing from a coarser level.
};

struct Level {
  Grid<Cell> cells;
  int side;  ///< Of a cell, in those of the level before.

  /// At a point of the level before.
  FOURCORNER_HD double at(int x, int y) const {
    const auto place = [&](int index, int length) {
      return algo::clamp((static_cast<float>(index) + 0.5F) / static_cast<float>(side) - 0.5F, 0.F,
                         static_cast<float>(length - 1));
    };
    const float u = place(x, cells.size.width);
    const float v = place(y, cells.size.height);
    const auto left = static_cast<int>(u);
    const auto top = static_cast<int>(v);
    const int right = algo::lesser(left + 1, cells.size.width - 1);
    const auto in_row = [&](int row) {
      return algo::mix(cells(left, row).value, cells(right, row).value, double{u} - left);
    };
    return algo::mix(in_row(top), in_row(algo::lesser(top + 1, cells.size.height - 1)),
                     double{v} - top);
  }
};

template <class Executor>
void gather_pixels(Executor& executor, Channel in, Holes holes, Level to) {
  executor.for_each(to.cells.size, 4, [=] FOURCORNER_DEVICE(int column, int row) {
    Mean mean;
    for (int y = row * to.side; y < algo::lesser((row + 1) * to.side, in.size.height); ++y) {
      for (int x = column * to.side; x < algo::lesser((column + 1) * to.side, in.size.width); ++x) {
        if (!holes.at(x, y)) mean = mean + Mean{load(in, x, y), 1};
      }
    }
    to.cells(column, row) = {mean.value(), mean.weight > 0 ? 1.F : 0.F};
  });
}

template <class Executor>
void gather_cells(Executor& executor, Grid<Cell> from, Level to) {
  executor.for_each(to.cells.size, 16, [=] FOURCORNER_DEVICE(int column, int row) {
    Mean mean;
    for (int y = row * to.side; y < algo::lesser((row + 1) * to.side, from.size.height); ++y) {
      for (int x = column * to.side; x < algo::lesser((column + 1) * to.side, from.size.width); ++x)
        mean = mean + Mean{from(x, y).value * from(x, y).weight, from(x, y).weight};
    }
    to.cells(column, row) = {mean.value(),
                             algo::lesser(static_cast<float>(mean.weight / to.side), 1.F)};
  });
}

template <class Executor>
void spread(Executor& executor, Level from, Grid<Cell> to) {
  executor.for_each(to.size, [=] FOURCORNER_DEVICE(int x, int y) {
    Cell& cell = to(x, y);
    if (cell.weight == 1) return;
    // Whole cells next door know better than the coarser level, which reaches far into the data.
    Mean around{from.at(x, y) / 2, 0.5};
    for (int v = algo::greater(y - 1, 0); v <= y + 1 && v < to.size.height; ++v) {
      for (int u = algo::greater(x - 1, 0); u <= x + 1 && u < to.size.width; ++u) {
        if (to(u, v).weight == 1) around = around + Mean{to(u, v).value, 1};
      }
    }
    cell.value = algo::mix(around.value(), cell.value, double{cell.weight});
  });
}

template <class Executor>
void write(Executor& executor, Channel in, Holes holes, Level from, Channel out) {
  executor.for_each(in.size, [=] FOURCORNER_DEVICE(int x, int y) {
    if (holes.at(x, y)) return store(out, x, y, from.at(x, y));
    in_own_precision(in, [&](auto real) { store(out, x, y, load<decltype(real)>(in, x, y)); });
  });
}

}  // namespace hole_fill

template <class Executor>
class HoleFill {
 public:
  /// `*count` is the number of holes. `out` may be `in`.
  void fill(Executor& executor, Channel in, Holes holes, const int* count, Channel out) {
    std::array<hole_fill::Level, max_levels> levels{};
    int used = 0;
    std::size_t cells = 0;
    for (Extent size = in.size; used == 0 || size.area() > 1; ++used) {
      const int side = used < 2 ? 2 : 4;
      size = {algo::ceil_div(size.width, side), algo::ceil_div(size.height, side)};
      levels[used] = {{nullptr, size}, side};
      cells += size.area();
    }
    cells_.reserve(cells);
    hole_fill::Cell* next = cells_.data();
    for (int i = 0; i < used; next += levels[i++].cells.size.area()) levels[i].cells.data = next;

    executor.unless_zero(count, [&] {
      hole_fill::gather_pixels(executor, in, holes, levels[0]);
      for (int i = 1; i < used; ++i)
        hole_fill::gather_cells(executor, levels[i - 1].cells, levels[i]);
      for (int i = used - 1; i > 0; --i)
        hole_fill::spread(executor, levels[i], levels[i - 1].cells);
    });
    hole_fill::write(executor, in, holes, levels[0], out);
  }

 private:
  static constexpr int max_levels = 12;
  Buffer<Executor, hole_fill::Cell> cells_;
};

}  // namespace fourcorner::filter
