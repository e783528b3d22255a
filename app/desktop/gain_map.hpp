#pragma once

#include <opencv2/core/mat.hpp>

#include "desktop/viewport.hpp"
#include "fourcorner/filters.hpp"

namespace fourcorner::app::viewer {

/// The size of the linear filters' gain, at each visible pixel of the spectrum. The other filters
/// have none.
cv::Mat1f gain_map(const std::vector<Filter>& filters, const Viewport& spectrum);

}  // namespace fourcorner::app::viewer
