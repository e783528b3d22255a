#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <vector>

namespace fourcorner::app::viewer {

/// Returns the frequencies at which `Result::spectrum` has a sharp peak, the most prominent first.
/// A mirrored pair is listed once, with fx >= 0.
std::vector<cv::Point2d> find_peaks(const cv::Mat1b& spectrum);

/// Returns the nearest peak, or mirror image of one, that is within `reach`.
std::optional<cv::Point2d> nearest_peak(const std::vector<cv::Point2d>& peaks,
                                        cv::Point2d frequency, double reach);

}  // namespace fourcorner::app::viewer
