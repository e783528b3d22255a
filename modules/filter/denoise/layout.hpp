#pragma once

// The two layouts that `denoise` works in. Both cut a plane into square cells, and put a mirrored
// margin of one cell around it.

#include "algo/border.hpp"
#include "filter/operator.hpp"

namespace fourcorner::filter::denoise {

inline constexpr int cell_side = 16;
/// The noise's level is kept for squares of this side, and each scale is so much coarser.
inline constexpr int spot_side = 4;

/// A spot's row starts on 16 bytes, so a GPU thread that knows it moves all four values at once.
template <class Float>
FOURCORNER_HD Float* at_spot(Float* first) {
  return static_cast<Float*>(__builtin_assume_aligned(first, 16));
}

/// Rows one after another, as in a picture.
struct Canvas {
  explicit Canvas(Extent given)
      : picture(given),
        cells{algo::ceil_div(given.width, cell_side) + 2,
              algo::ceil_div(given.height, cell_side) + 2},
        size{cells.width * cell_side, cells.height * cell_side},
        spots{size.width / spot_side, size.height / spot_side} {}

  Canvas reduced(int factor) const {
    return Canvas({algo::ceil_div(picture.width, factor), algo::ceil_div(picture.height, factor)});
  }
  /// These give the picture's column and row that a place on the canvas shows.
  FOURCORNER_HD int column(int x) const {
    return algo::extended_index(x - cell_side, picture.width, Border::reflect);
  }
  FOURCORNER_HD int row(int y) const {
    return algo::extended_index(y - cell_side, picture.height, Border::reflect);
  }
  /// Planes lie one after another.
  FOURCORNER_HD Grid<float> plane(float* planes, int index = 0) const {
    return {planes + index * size.area(), size};
  }

  Extent picture;
  Extent cells;
  Extent size;
  Extent spots;
};

/// Puts `value(index, x, y)` of each of `count` pictures onto a canvas, and mirrors it there.
template <class Executor, class Value>
void paint(Executor& executor, Canvas canvas, float* planes, int count, Value value) {
  executor.for_each({canvas.size.width / algo::lesser(Executor::pixels_in_turn, cell_side),
                     canvas.size.height * count},
                    algo::lesser(Executor::pixels_in_turn, cell_side),
                    [=] FOURCORNER_DEVICE(int run, int y) {
                      constexpr int length = algo::lesser(Executor::pixels_in_turn, int{cell_side});
                      const int index = y / canvas.size.height;
                      const int row = canvas.row(y - index * canvas.size.height);
                      const int left = run * length;
                      float* const out = Grid<float>{planes, canvas.size}.row(y) + left;
                      if (left >= cell_side && left + length <= cell_side + canvas.picture.width) {
                        FOURCORNER_INDEPENDENT
                        for (int i = 0; i < length; ++i)
                          out[i] = value(index, left + i - cell_side, row);
                      } else {
                        for (int i = 0; i < length; ++i)
                          out[i] = value(index, canvas.column(left + i), row);
                      }
                    });
}

/// Keeps the same pixel of all cells side by side. So the lanes of a vector or a warp can each take
/// a block of their own cell, and read and write next to each other. A sheet of side 4 has a value
/// for each spot.
template <int Side>
struct Sheet {
  /// The widest vector has so many lanes.
  static constexpr int lanes = 16;

  // The last cells reach into a row of zeros. An odd number of cache lines spreads over the cache.
  explicit Sheet(const Canvas& canvas)
      : across(canvas.cells.width),
        cells(algo::round_up(static_cast<int>(canvas.cells.area()), lanes)),
        stride((algo::ceil_div<unsigned>(cells + across + 1, lanes) | 1) * lanes) {}

  FOURCORNER_HD std::size_t area() const { return std::size_t{Side} * Side * stride; }
  FOURCORNER_HD unsigned row(unsigned y) const {
    return y % Side * Side * stride + y / Side * across;
  }
  FOURCORNER_HD unsigned column(unsigned x) const { return x % Side * stride + x / Side; }
  FOURCORNER_HD unsigned at(int x, int y) const { return row(y) + column(x); }

  unsigned across;
  unsigned cells;
  unsigned stride;
};

using PixelSheet = Sheet<cell_side>;
using SpotSheet = Sheet<cell_side / spot_side>;

}  // namespace fourcorner::filter::denoise
