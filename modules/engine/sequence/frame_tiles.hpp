#pragma once

// A frame that would take more than the budget is filtered in overlapping tiles.

#include "core/backend.hpp"

namespace fourcorner {

/// The filtered frame, or nothing if it fits the budget or its filters need all of it at once.
/// The budget is `memory`, or the back end's `room` if that is less.
cv::Mat filter_in_tiles(const Frame& frame, const Options& options, BackendChoice backend,
                        double room, std::int64_t& clipped);

/// Returns how far tiles must overlap, if they need to know nothing else of their frame. The
/// filters must be a Snapshot's.
std::optional<cv::Size> plain_reach(const Options& options);

/// Of a frame that was filtered in tiles. NaN and fill values do not count.
Change change_between(const cv::Mat& before, const cv::Mat& after);

}  // namespace fourcorner
