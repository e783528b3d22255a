#pragma once

#include "core/volume_backend.hpp"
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
  /// Nor its `channel`. The result is complete on return, unless it was stopped.
  void apply(const DeviceVolume& volume, const VolumeRequest& request);

  BackendChoice backend() const { return backend_; }
  const std::string& fallback_reason() const { return fallback_reason_; }

 private:
  Options options_;
  BackendChoice backend_ = BackendChoice::cpu;
  std::string fallback_reason_;
  std::shared_ptr<VolumeProcessor> processor_;
};

}  // namespace fourcorner
