#pragma once

#include <functional>
#include <stop_token>

#include "fourcorner/processor.hpp"

namespace fourcorner {

struct VolumeRequest {
  int channel = 0;  ///< Which of a hyperstack's it is, for filters and PSFs that tell them apart.
  std::function<void(double share)> on_progress{};  ///< From 0 to 1, on the calling thread.
  std::stop_token stop{};
  /// In place of the PSFs' files. It may give three dimensions: planes, rows and columns.
  ImageLookup lookup{};
};

/// Applies `options.filters`, which must all have a PSF, to an array of planes, rows and columns.
/// It has one channel, of a depth that a Frame can have. The result is empty if it was stopped.
cv::Mat filter_volume(const cv::Mat& volume, const Options& options,
                      const VolumeRequest& request = {});

}  // namespace fourcorner
