#pragma once

// How a volume or an image is cut into overlapping blocks that fit a budget.

#include "core/volume_backend.hpp"

namespace fourcorner {

/// What a filter needs along one axis.
struct AxisDemand {
  int length;
  int overlap;  ///< On each side of what a block gives.
  int margin;   ///< In all, around what it reads.
  bool wraps;
};

/// All blocks read the same length, so that one plan serves them.
struct AxisCut {
  AxisDemand demand;
  int count;
  int read;
  int padded;

  BlockSpan block(int index) const;
};

using Division = std::array<AxisCut, 3>;

/// That which takes the least work within the budget. Throws InputError,
/// with the least that would do, if there is none.
Division divide(const std::array<AxisDemand, 3>& axes, double budget_bytes, double voxel_bytes);

}  // namespace fourcorner
