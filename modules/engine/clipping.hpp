#pragma once

#include <opencv2/core.hpp>

namespace fourcorner {

/// How many of the values a conversion to that depth would cut off.
inline std::int64_t count_clipped(const cv::Mat& values, int depth) {
  if (depth > CV_16U || values.depth() <= CV_16U) return 0;
  const cv::Mat samples = values.reshape(1);
  return cv::countNonZero((samples < -0.5) | (samples >= (depth == CV_8U ? 255.5 : 65535.5)));
}

}  // namespace fourcorner
