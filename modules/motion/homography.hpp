#pragma once

#include "fourcorner/frame.hpp"

namespace fourcorner::motion {

/// Fills the homography and the inliers from the pairs, by RANSAC. `keypoints` are this frame's.
void fit_homography(const std::vector<cv::KeyPoint>& keypoints, double max_error, Matches& matches);

}  // namespace fourcorner::motion
