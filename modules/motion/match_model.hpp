#pragma once

#include "fourcorner/frame.hpp"
#include "fourcorner/options.hpp"

namespace fourcorner::motion {

/// Fits the model's matrix and the inliers to the pairs by RANSAC. `keypoints` are this frame's.
void fit_model(const std::vector<cv::KeyPoint>& keypoints, MatchModel model, double max_error,
               Matches& matches);

}  // namespace fourcorner::motion
