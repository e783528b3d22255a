#pragma once

#include "fourcorner/frame.hpp"

namespace fourcorner::io {

/// Returns the image itself, or its negative if `info.zero_is_white`. Alpha stays as it is.
cv::Mat with_black_at_zero(const cv::Mat& image, const ImageInfo& info);

/// Makes an 8-bit BGR image. `input_depth` is that of the frame that `image` came from: if that was
/// deeper than 8 bits, the values are stretched from the darkest to the brightest.
cv::Mat to_display(const cv::Mat& image, int input_depth);

/// Draws the features on a copy of the filtered frame: a tail behind each track, and a line to each
/// inlier from where it was.
cv::Mat draw_overlay(const Result& result);

}  // namespace fourcorner::io
