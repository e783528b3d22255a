#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "algo/matching.hpp"

namespace fourcorner::cpu {

/// Both matrices are continuous, with rows of 32 bytes.
std::vector<cv::DMatch> match_descriptors(const cv::Mat& queries, const cv::Mat& others,
                                          algo::MatchRule rule);

}  // namespace fourcorner::cpu
