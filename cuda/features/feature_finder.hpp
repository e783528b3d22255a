#pragma once

#include <array>

#include "core/backend.hpp"
#include "cuda/features/fast_detector.hpp"
#include "cuda/features/kernels.hpp"
#include "cuda/runtime/mirrored_list.hpp"

namespace fourcorner::gpu {

/// One frame's features, on the device and then on the host.
class FeatureLists {
 public:
  FeatureLists() { counts_.reserve(1); }

  void add_downloads(const FeatureOptions& features, ListDownloads& downloads) const;
  /// Call it once those downloads are complete.
  void fill(const FeatureOptions& features, const Stream& stream, Result& result);

 private:
  friend class FeatureFinder;

  algo::Pyramid pyramid_;
  MirroredList<FeatureCounts> counts_;
  MirroredList<algo::Corner> corners_;
  MirroredList<algo::OrbPoint> points_;
  MirroredList<algo::Descriptor> descriptors_;
  MirroredList<algo::MatchKey> matches_;
};

/// From the 8-bit grey frame to keypoints, descriptors and pairs, without the host seeing a count.
class FeatureFinder {
 public:
  explicit FeatureFinder(const Stream& stream) : stream_(stream) {}

  /// `mask.data` may be null.
  void run(algo::Plane<std::uint8_t> grey, algo::Plane<std::uint8_t> mask,
           const std::shared_ptr<const Snapshot>& settings, FeatureLists& lists);

 private:
  struct Level {
    DeviceBuffer<std::byte> pixels;
    DeviceBuffer<algo::Corner> corners;
    DeviceBuffer<algo::Corner> short_list;
    DeviceBuffer<float> responses;
  };

  /// The descriptors that frames are matched against.
  class Kept {
   public:
    explicit Kept(const Stream& stream);
    /// From host or device memory.
    void assign(const void* descriptors, const std::uint32_t* count, int capacity);
    DescriptorList list() const {
      return {descriptors_.data(), count_.data(), static_cast<int>(descriptors_.size())};
    }

   private:
    const Stream& stream_;
    DeviceBuffer<algo::Descriptor> descriptors_;
    DeviceBuffer<std::uint32_t> count_{1};
  };

  void find_fast(algo::Plane<std::uint8_t> grey, const algo::FastRule& rule,
                 const FeatureOptions& features, FeatureLists& lists);
  void find_orb(algo::Plane<std::uint8_t> grey, const algo::FastRule& rule,
                const FeatureOptions& features, FeatureLists& lists);
  void match(const std::shared_ptr<const Snapshot>& settings, FeatureLists& lists);

  const Stream& stream_;
  FastDetector fast_;
  std::array<Level, algo::max_levels> levels_;
  DeviceBuffer<algo::NearestTwo> nearest_;
  Kept previous_{stream_};
  Kept reference_{stream_};
  std::shared_ptr<const Snapshot> reference_owner_;
};

}  // namespace fourcorner::gpu
