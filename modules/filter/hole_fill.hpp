#pragma once

// Holes are filled from a pyramid of weighted means: each level takes what it lacks from the next
// coarser one. So a fill meets its rim without a step, and a filter finds no edge there.

#include <array>

#include "filter/pixel_ops.hpp"

namespace fourcorner::filter {
namespace hole_fill {

template <class Real>
struct Cell {
  Real value;
  Real weight;  ///< 1 for a cell that needs nothing from a coarser level.
};

template <class Real>
struct Level {
  Grid<Cell<Real>> cells;
  int side;  ///< Of a cell, in those of the level before.

  /// At a point of the level before.
  FOURCORNER_HD Real at(int x, int y) const {
    const auto place = [&](int index, int length) {
      return algo::clamp((static_cast<float>(index) + 0.5F) / static_cast<float>(side) - 0.5F, 0.F,
                         static_cast<float>(length - 1));
    };
    const Real u = place(x, cells.size.width);
    const Real v = place(y, cells.size.height);
    const auto left = static_cast<int>(u);
    const auto top = static_cast<int>(v);
    const int right = algo::lesser(left + 1, cells.size.width - 1);
    const auto in_row = [&](int row) {
      return algo::mix(cells(left, row).value, cells(right, row).value, u - std::floor(u));
    };
    return algo::mix(in_row(top), in_row(algo::lesser(top + 1, cells.size.height - 1)),
                     v - std::floor(v));
  }
};

/// Steps towards each new value, so that equal values give just that value.
template <class Real>
struct RunningMean {
  Real value = 0;
  Real weight = 0;

  FOURCORNER_HD void add(Real next, Real its_weight) {
    weight += its_weight;
    if (its_weight > 0) value += (next - value) * (its_weight / weight);
  }
};

template <class Executor, class Real>
void gather_pixels(Executor& executor, Channel in, Holes holes, Level<Real> to) {
  executor.for_each(to.cells.size, 4, [=] FOURCORNER_DEVICE(int column, int row) {
    RunningMean<Real> mean;
    for (int y = row * to.side; y < algo::lesser((row + 1) * to.side, in.size.height); ++y) {
      for (int x = column * to.side; x < algo::lesser((column + 1) * to.side, in.size.width); ++x) {
        if (!holes.at(x, y)) mean.add(load<Real>(in, x, y), 1);
      }
    }
    to.cells(column, row) = {mean.value, algo::lesser(mean.weight, Real{1})};
  });
}

template <class Executor, class Real>
void gather_cells(Executor& executor, Grid<Cell<Real>> from, Level<Real> to) {
  executor.for_each(to.cells.size, 16, [=] FOURCORNER_DEVICE(int column, int row) {
    RunningMean<Real> mean;
    for (int y = row * to.side; y < algo::lesser((row + 1) * to.side, from.size.height); ++y) {
      for (int x = column * to.side; x < algo::lesser((column + 1) * to.side, from.size.width); ++x)
        mean.add(from(x, y).value, from(x, y).weight);
    }
    to.cells(column, row) = {mean.value,
                             algo::lesser(mean.weight / static_cast<Real>(to.side), Real{1})};
  });
}

template <class Executor, class Real>
void spread(Executor& executor, Level<Real> from, Grid<Cell<Real>> to) {
  executor.for_each(to.size, [=] FOURCORNER_DEVICE(int x, int y) {
    Cell<Real>& cell = to(x, y);
    if (cell.weight == 1) return;
    // Whole cells next door know better than the coarser level, which reaches far into the data.
    RunningMean<Real> around{from.at(x, y), Real{0.5}};
    for (int v = algo::greater(y - 1, 0); v <= y + 1 && v < to.size.height; ++v) {
      for (int u = algo::greater(x - 1, 0); u <= x + 1 && u < to.size.width; ++u) {
        if (to(u, v).weight == 1) around.add(to(u, v).value, 1);
      }
    }
    cell.value = algo::mix(around.value, cell.value, cell.weight);
  });
}

template <class Executor, class Real>
void write(Executor& executor, Channel in, Holes holes, Level<Real> from, Channel out) {
  executor.for_each(in.size, [=] FOURCORNER_DEVICE(int x, int y) {
    store(out, x, y, holes.at(x, y) ? from.at(x, y) : load<Real>(in, x, y));
  });
}

template <class Executor, class Real>
void fill(Executor& executor, Channel in, Holes holes, const int* count, Channel out,
          Buffer<Executor, Cell<Real>>& room) {
  constexpr int max_levels = 12;
  std::array<Level<Real>, max_levels> levels{};
  int used = 0;
  std::size_t cells = 0;
  for (Extent size = in.size; used == 0 || size.area() > 1; ++used) {
    const int side = used < 2 ? 2 : 4;
    size = {algo::ceil_div(size.width, side), algo::ceil_div(size.height, side)};
    levels[used] = {{nullptr, size}, side};
    cells += size.area();
  }
  room.reserve(cells);
  Cell<Real>* next = room.data();
  for (int i = 0; i < used; next += levels[i++].cells.size.area()) levels[i].cells.data = next;

  executor.unless_zero(count, [&] {
    gather_pixels(executor, in, holes, levels[0]);
    for (int i = 1; i < used; ++i) gather_cells(executor, levels[i - 1].cells, levels[i]);
    for (int i = used - 1; i > 0; --i) spread(executor, levels[i], levels[i - 1].cells);
  });
  write(executor, in, holes, levels[0], out);
}

}  // namespace hole_fill

template <class Executor>
class HoleFill {
 public:
  /// `*count` is the number of holes. `out` may be `in`.
  void fill(Executor& executor, Channel in, Holes holes, const int* count, Channel out) {
    if (in.depth == algo::Depth::f64) {
      hole_fill::fill<Executor, double>(executor, in, holes, count, out, double_cells_);
    } else {
      hole_fill::fill<Executor, float>(executor, in, holes, count, out, cells_);
    }
  }

 private:
  Buffer<Executor, hole_fill::Cell<float>> cells_;
  Buffer<Executor, hole_fill::Cell<double>> double_cells_;
};

}  // namespace fourcorner::filter
