#pragma once

#include <gtest/gtest.h>

#include <opencv2/core.hpp>
#include <string>
#include <vector>

#include "fourcorner/frame.hpp"

namespace fourcorner::test {

/// Uniform over all values of an integer type, or over 0 to 255 for floats.
cv::Mat noise(cv::Size size, int type = CV_8U, int seed = 1);
/// 8-bit grey with overlapping shapes and a little grain, so that it has edges and corners.
cv::Mat scene(cv::Size size, int seed = 1);
/// amplitude * cos(2 pi (fx x + fy y) + phase), in doubles.
cv::Mat wave(cv::Size size, double fx, double fy, double amplitude = 1, double phase = 0);

/// Of that wave in the image's grey version.
double amplitude_of(const cv::Mat& image, double fx, double fy);

/// Adds the same doubles to each channel, and keeps the image's type.
cv::Mat with_pattern(const cv::Mat& image, const cv::Mat& pattern);
/// Amplitudes 16, 10 and 8, at frequencies between bins.
cv::Mat three_tones(cv::Size size, double phase = 0);
/// Leaves room for `three_tones`.
cv::Mat with_less_contrast(const cv::Mat& image);

cv::Mat read_image(const std::string& path);
/// Through fourcorner's own readers.
std::vector<Frame> read_frames(const std::string& input);
/// Makes the parent folders.
void write_image(const std::string& path, const cv::Mat& image);
cv::Mat grey(const cv::Mat& image);
cv::Mat as_depth(const cv::Mat& image, int depth);

/// Infinite if the sizes or channels differ, or there is a NaN.
double max_difference(const cv::Mat& a, const cv::Mat& b);
double psnr(const cv::Mat& a, const cv::Mat& b);
testing::AssertionResult same_pixels(const cv::Mat& a, const cv::Mat& b);
/// In every field, and in order.
testing::AssertionResult same_keypoints(const std::vector<cv::KeyPoint>& a,
                                        const std::vector<cv::KeyPoint>& b);
/// In a form that can be compared and printed.
std::vector<std::tuple<int, int, float>> tuples_of(const std::vector<cv::DMatch>& pairs);
std::vector<cv::KeyPoint> opencv_fast(const cv::Mat& image, int threshold = 20, bool nonmax = true);

/// A scanned page of music, whose lines stop that far from its sides.
cv::Mat staves(cv::Size size, int margin);

}  // namespace fourcorner::test
