#pragma once

// How a volume or an image is cut into overlapping blocks that fit a budget.

#include "algo/border.hpp"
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

std::vector<BlockPlace> places_of(const Division& division);

/// Counts the samples of one channel that `mask` keeps, or all if that is empty.
void add_samples(const cv::Mat& values, const cv::Mat& mask, SampleSums& sums);

/// Calls `action(from, to)` with the runs that `count` samples from `start` on make of a circle.
template <class Action>
void for_each_run(int start, int count, int period, Action action) {
  for (int done = 0; done < count;) {
    const int from = algo::modulo(start + done, period);
    const int length = std::min(count - done, period - from);
    action(cv::Range(from, from + length), cv::Range(done, done + length));
    done += length;
  }
}

}  // namespace fourcorner
