#pragma once

#include "engine/named_image.hpp"
#include "fourcorner/volume.hpp"

namespace fourcorner {

class VolumeProcessor;

/// The public `filter_volume`, with its plans kept from one volume to the next.
class ArrayFilter {
 public:
  ArrayFilter(const Options& options, const NamedImages& images);

  /// It does not use the request's `lookup`.
  cv::Mat apply(const cv::Mat& volume, const VolumeRequest& request);

 private:
  Options options_;
  std::shared_ptr<VolumeProcessor> processor_;
};

}  // namespace fourcorner
