#pragma once

#include "core/backend.hpp"
#include "core/frame_pool.hpp"
#include "cuda/features/feature_finder.hpp"

namespace fourcorner::gpu {

/// Pairs a frame's descriptors with those of the frame before, or of the reference.
///
/// Those are kept in a cv::Mat of device memory: a row for each descriptor that there can be, and
/// one more that starts with their number. Only this stream ever touches such a block, so it can go
/// back to the pool while work on it is still queued.
class Matcher {
 public:
  Matcher(const Stream& stream, FramePool device_memory)
      : stream_(stream), pool_(std::move(device_memory)) {}

  /// Call it for every frame whose features were found, whether or not the settings match them.
  void match(const std::shared_ptr<const Snapshot>& settings, SequenceMemory* sequence,
             FeatureLists& lists);

 private:
  /// `descriptors` may be in host or device memory.
  void keep(DescriptorList descriptors, cv::Mat& block);
  const cv::Mat& reference_of(const std::shared_ptr<const Snapshot>& settings);

  const Stream& stream_;
  FramePool pool_;
  DeviceBuffer<algo::NearestTwo> nearest_;
  cv::Mat reference_;
  std::shared_ptr<const Snapshot> reference_owner_;
};

}  // namespace fourcorner::gpu
