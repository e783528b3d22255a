#pragma once

#include <optional>

#include "filter/linear_plan.hpp"

namespace fourcorner::filter::wiener {

/// A place in the endless extension of an image.
struct Position {
  int x;
  int y;
};

/// All that lies within `depth` pixels of an image's edges, as one flat, circular array. Estimating
/// the margin there gives what the whole padded array would, at a fraction of the cost. Each part
/// is `depth` rows, and the last four are transposed:
///
///     last rows | margin below | margin above | first rows |
///     last columns | margin to the right | margin to the left | first columns
struct EdgeBands {
  algo::Extent image;
  int length;
  int depth;

  FOURCORNER_HD algo::Extent size() const { return {length, 8 * depth}; }

  FOURCORNER_HD Position position_of(int column, int row) const {
    const bool is_transposed = row >= 4 * depth;
    const int band_row = is_transposed ? row - 4 * depth : row;
    const int far_edge = is_transposed ? image.width : image.height;
    const int across = band_row < 2 * depth ? far_edge - depth + band_row : band_row - 3 * depth;
    const int along =
        algo::padded_position(column, is_transposed ? image.height : image.width, length);
    return is_transposed ? Position{across, along} : Position{along, across};
  }

  /// The index into the array of a place in the margin; `algo::outside` if it lies too deep.
  FOURCORNER_HD std::ptrdiff_t index_of(Position at) const {
    if (at.x < -depth || at.y < -depth || at.x >= image.width + depth ||
        at.y >= image.height + depth)
      return algo::outside;
    const auto index = [&](int along, int across, int far_edge, int first_row) {
      const int row = first_row + (across < 0 ? across + 3 * depth : across - far_edge + depth);
      return std::ptrdiff_t{row} * length + (along < 0 ? along + length : along);
    };
    if (at.y < 0 || at.y >= image.height) return index(at.x, at.y, image.height, 0);
    return index(at.y, at.x, image.width, 4 * depth);
  }
};

/// How the margin is estimated. A softer projection than the filter's own settles in fewer rounds.
inline constexpr double projection_noise = 0.03;
inline constexpr int projection_rounds = 6;

/// Nothing unless the plan is one Wiener filter that reaches only a little way, and whose PSF is
/// the same when transposed.
std::optional<EdgeBands> edge_bands_for(const LinearPlan& plan);

}  // namespace fourcorner::filter::wiener
