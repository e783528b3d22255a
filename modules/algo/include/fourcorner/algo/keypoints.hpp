#pragma once

// From the detectors' compact records to OpenCV's types.

#include <opencv2/core/types.hpp>
#include <span>
#include <vector>

#include "fourcorner/algo/fast.hpp"

namespace fourcorner::algo {

/// As cv::FAST does, this reports a response of 0 without suppression.
inline void append_keypoints(std::span<const Corner> corners, bool nonmax,
                             std::vector<cv::KeyPoint>& keypoints) {
  keypoints.reserve(keypoints.size() + corners.size());
  for (const Corner& corner : corners) {
    keypoints.emplace_back(static_cast<float>(corner.x), static_cast<float>(corner.y()),
                           fast_keypoint_size, -1.F,
                           nonmax ? static_cast<float>(corner.score()) : 0.F);
  }
}

}  // namespace fourcorner::algo
