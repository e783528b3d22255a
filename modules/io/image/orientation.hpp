#pragma once

#include <string_view>

#include "fourcorner/frame.hpp"

namespace fourcorner::io {

/// The orientation, 1 to 8, in an EXIF block with or without its "Exif" prefix; 1 if it has none.
int exif_orientation(std::string_view exif);

/// The image as viewers show it, given its EXIF or TIFF orientation.
cv::Mat upright(const cv::Mat& stored, int orientation, ImageAllocator& allocator);

}  // namespace fourcorner::io
