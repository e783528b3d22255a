#pragma once

#include <optional>

#include "core/backend.hpp"

namespace fourcorner {

/// Completes the pairs that a back end found with the other frame's keypoints and a homography.
class MotionTracker {
 public:
  void complete(const Snapshot& settings, Result& result);
  /// After a frame that failed, the next has nothing to be matched with.
  void forget_previous() { previous_.reset(); }

 private:
  std::optional<std::vector<cv::KeyPoint>> previous_;
};

}  // namespace fourcorner
