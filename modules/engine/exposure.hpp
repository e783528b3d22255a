#pragma once

// Measures a camera's offset and noise in the pictures themselves. The noise's variance grows in
// proportion to the photons, so it also tells how much of the darkest parts is light.

#include "core/volume_backend.hpp"
#include "filter/descriptor.hpp"

namespace fourcorner {

/// `plane` gives each of so many, with one channel. A few of them are read, in order.
filter::Exposure measure_exposure(int planes, const std::function<cv::Mat(int)>& plane,
                                  const VolumeScope& scope, int channel);

/// One for all of a picture's colours, with an offset that leaves the darkest of them whole.
filter::Exposure measure_exposure(const cv::Mat& picture, const VolumeScope& scope, int channel);

}  // namespace fourcorner
