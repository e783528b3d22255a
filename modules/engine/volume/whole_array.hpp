#pragma once

#include "engine/named_image.hpp"
#include "fourcorner/volume.hpp"

namespace fourcorner {

/// The public `filter_volume`, with the PSFs' files from `images`.
cv::Mat filter_array(const cv::Mat& volume, const Options& options, const VolumeRequest& request,
                     const NamedImages& images);

}  // namespace fourcorner
