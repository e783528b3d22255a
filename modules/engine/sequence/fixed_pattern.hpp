#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace fourcorner::sequence {

/// Returns what stays put in these frames while the scene drifts, such as a sensor's pattern, dust,
/// a vignette or a field stop. It is null unless that is clearly so, and is strong enough to hold
/// an alignment back. The frames are grey floats.
std::shared_ptr<const cv::Mat> fixed_pattern_of(const std::vector<cv::Mat>& frames);

}  // namespace fourcorner::sequence
