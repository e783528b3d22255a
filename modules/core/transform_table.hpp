#pragma once

namespace fourcorner {

/// The columns of a matrix of doubles that has a row for each frame's alignment. A frame that has
/// no transform has NaN in all but the last, and `dz` is NaN for one that is no volume's.
struct TransformColumns {
  static constexpr int matrix = 0;  ///< Its six entries go row by row.
  static constexpr int dz = 6;
  static constexpr int score = 7;
  static constexpr int count = 8;
};

}  // namespace fourcorner
