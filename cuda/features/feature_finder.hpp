#pragma once

#include <array>

#include "cuda/features/fast_detector.hpp"
#include "cuda/features/kernels.hpp"
#include "cuda/runtime/mirrored_list.hpp"
#include "fourcorner/frame.hpp"
#include "motion/frame_motion.hpp"

namespace fourcorner::gpu {

/// One frame's features, on the device and then on the host.
class FeatureLists {
 public:
  FeatureLists() { counts_.reserve(1); }

  void add_downloads(const FeatureOptions& features, ListDownloads& downloads) const;
  /// Call it once those downloads are complete.
  void fill(const FeatureOptions& features, const Stream& stream, Result& result);
  /// FAST's keypoints, on the device.
  motion::CornerList corners() const {
    return {corners_.device_data(), &counts_.device_data()->keypoints,
            static_cast<int>(corners_.capacity())};
  }

 private:
  friend class FeatureFinder;
  friend class Matcher;

  algo::Pyramid pyramid_;
  MirroredList<FeatureCounts> counts_;
  MirroredList<algo::Corner> corners_;
  MirroredList<algo::OrbPoint> points_;
  MirroredList<algo::Descriptor> descriptors_;
  MirroredList<algo::MatchKey> matches_;
  bool has_matches_ = false;
};

/// From the 8-bit grey frame to keypoints and descriptors, without the host seeing a count.
class FeatureFinder {
 public:
  explicit FeatureFinder(const Stream& stream) : stream_(stream) {}

  /// `mask.data` may be null.
  void find(algo::Plane<std::uint8_t> grey, algo::Plane<std::uint8_t> mask,
            const FeatureOptions& features, FeatureLists& lists);

 private:
  struct Level {
    DeviceBuffer<std::byte> pixels;
    DeviceBuffer<std::byte> mask;
    DeviceBuffer<algo::Corner> corners;
    DeviceBuffer<algo::Corner> short_list;
    DeviceBuffer<float> responses;
  };

  void find_fast(algo::Plane<std::uint8_t> grey, const algo::FastRule& rule,
                 const FeatureOptions& features, FeatureLists& lists);
  void find_orb(algo::Plane<std::uint8_t> grey, algo::FastRule rule, const FeatureOptions& features,
                FeatureLists& lists);

  const Stream& stream_;
  FastDetector fast_;
  std::array<Level, algo::max_levels> levels_;
};

}  // namespace fourcorner::gpu
