#pragma once

// The lines that stripes follow. The steps of the search see only stripes that are within 45
// degrees of vertical: for the others, the image is transposed.

#include "filter/pixel_ops.hpp"

namespace fourcorner::filter::destripe {

FOURCORNER_HD Extent turned(Extent size, bool transposed) {
  return transposed ? Extent{size.height, size.width} : size;
}

/// A range of indices.
struct Span {
  int first;
  int end;
};

/// The pixel (x, y) lies on the line x + shift(y). The slope is from -1 to 1.
struct Slant {
  float slope;
  Extent image;

  /// Lines count from 0 at any slope, and there are fewer than this.
  static int max_lines(Extent image) { return image.width + image.height + 2; }

  FOURCORNER_HD double shift(int y) const {
    return double{slope} * y + (slope < 0 ? std::ceil(-double{slope} * image.height) : 0);
  }
  /// Returns degrees, measured as for `Destripe::angle`.
  FOURCORNER_HD float angle(bool transposed) const {
    const float lean = std::atan(slope) * static_cast<float>(180 / algo::pi);
    return transposed ? (lean > 0 ? 180 - lean : 0 - lean) : 90 + lean;
  }
};

/// The image cut into bands of rows, with a table that has a cell for each line in each band. A
/// band holds only the lines that cross it, so the table's size does not depend on the slope.
struct RowBands {
  Slant slant;
  int rows;

  static FOURCORNER_HD Extent table_size(Extent image, int rows) {
    return {image.width + rows + 2, algo::ceil_div(image.height, rows)};
  }
  FOURCORNER_HD Span rows_of(int band) const {
    return {band * rows, algo::lesser((band + 1) * rows, slant.image.height)};
  }
  /// The line in a band's first cell.
  FOURCORNER_HD int first_line(int band) const {
    return static_cast<int>(
        std::floor(slant.shift(slant.slope < 0 ? (band + 1) * rows : band * rows)));
  }
  /// A line's column in the table, or -1 if it has no cell in this band.
  FOURCORNER_HD int column_of(int line, int band) const {
    const int column = line - first_line(band);
    return column >= 0 && column < table_size(slant.image, rows).width ? column : -1;
  }
  /// The bands where a line has a cell.
  FOURCORNER_HD Span crossed_by(int line) const {
    const Extent table = table_size(slant.image, rows);
    // The first band whose first line has passed `limit`, whichever way the lines lean.
    const auto first_past = [&](int limit) {
      Span left{0, table.height};
      while (left.first < left.end) {
        const int middle = (left.first + left.end) / 2;
        if ((first_line(middle) > limit) != (slant.slope < 0)) {
          left.end = middle;
        } else {
          left.first = middle + 1;
        }
      }
      return left.first;
    };
    const int enters = first_past(line - table.width);
    const int leaves = first_past(line);
    return {algo::lesser(enters, leaves), algo::greater(enters, leaves)};
  }
};

/// One allocation for a grid that has one shape when the image is upright, and another when it is
/// transposed.
template <class Executor, class T>
class TurnableGrid {
 public:
  template <class ShapeOf>
  TurnableGrid(Extent image, ShapeOf shape_of)
      : shapes_{shape_of(image), shape_of(turned(image, true))},
        values_(algo::greater(shapes_[0].area(), shapes_[1].area())) {}

  Grid<T> grid(bool transposed) const { return {values_.data(), shapes_[transposed ? 1 : 0]}; }

 private:
  Extent shapes_[2];
  Buffer<Executor, T> values_;
};

}  // namespace fourcorner::filter::destripe
