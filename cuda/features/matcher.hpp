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
             FeatureLists& lists) {
    lists.has_matches_ = false;
    const MatchOptions& options = settings->options.features.match;
    if (options.against == MatchTarget::none) return;
    const DescriptorList queries{lists.descriptors_.device_data(),
                                 &lists.counts_.device_data()->keypoints,
                                 lists.pyramid_.max_points};
    const cv::Mat& kept = sequence != nullptr ? sequence->descriptors : reference_of(settings);
    if (!kept.empty()) {
      const DescriptorList others = list_in(kept);
      nearest_.reserve(queries.capacity + others.capacity);
      match_descriptors(queries, others, {options.cross_check, options.ratio}, nearest_.data(),
                        lists.matches_.reserve(queries.capacity), stream_);
      lists.has_matches_ = true;
    }
    if (sequence != nullptr) keep(queries, sequence->descriptors);
  }

 private:
  static DescriptorList list_in(const cv::Mat& block) {
    const int capacity = block.rows - 1;
    return {block.ptr<algo::Descriptor>(), block.ptr<std::uint32_t>(capacity), capacity};
  }

  /// `descriptors` may be in host or device memory.
  void keep(DescriptorList descriptors, cv::Mat& block) {
    const int capacity = descriptors.capacity;
    if (block.rows != capacity + 1)
      block = pool_.allocate({sizeof(algo::Descriptor), capacity + 1}, CV_8U);
    stream_.copy(descriptors.count, block.ptr(capacity), sizeof(std::uint32_t));
    if (capacity == 0) return;
    stream_.copy(descriptors.items, block.data, capacity * sizeof(algo::Descriptor));
  }

  const cv::Mat& reference_of(const std::shared_ptr<const Snapshot>& settings) {
    if (reference_owner_ == settings) return reference_;
    const cv::Mat& descriptors = settings->reference_descriptors;
    // Copies from pageable memory have read their source by the time they return.
    const auto count = static_cast<std::uint32_t>(descriptors.rows);
    keep({reinterpret_cast<const algo::Descriptor*>(descriptors.data), &count, descriptors.rows},
         reference_);
    reference_owner_ = settings;
    return reference_;
  }

  const Stream& stream_;
  FramePool pool_;
  DeviceBuffer<algo::NearestTwo> nearest_;
  cv::Mat reference_;
  std::shared_ptr<const Snapshot> reference_owner_;
};

}  // namespace fourcorner::gpu
