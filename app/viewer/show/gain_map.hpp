#pragma once

#include <opencv2/core/mat.hpp>

#include "fourcorner/filters.hpp"
#include "viewer/show/viewport.hpp"

namespace fourcorner::app::viewer {

/// Filters with a kernel have no formula, so their gain is measured on an impulse. That takes a
/// while. The result is in the order of a DFT's bins.
cv::Mat1f measure_kernels(const std::vector<Filter>& filters);

/// The size of the linear filters' gain, at each visible pixel of the spectrum. The other filters
/// have none.
cv::Mat1f gain_map(const std::vector<Filter>& filters, const cv::Mat1f& of_kernels,
                   const Viewport& spectrum);

}  // namespace fourcorner::app::viewer
