#pragma once

#include <array>

#include "core/backend.hpp"
#include "cuda/features/corner_map.hpp"
#include "cuda/features/kernels.hpp"
#include "cuda/runtime/mirrored_list.hpp"
#include "fourcorner/frame.hpp"
#include "motion/frame_motion.hpp"

namespace fourcorner::gpu {

class FastDetector {
 public:
  /// No image of this size has more corners, so a list this long never drops one.
  static std::size_t max_corners(algo::Extent size, const algo::FastRule& rule) {
    if (!rule.nonmax) return size.area();
    return algo::Extent{algo::ceil_div(size.width, 2), algo::ceil_div(size.height, 2)}.area();
  }

  /// Applies the grid, but no cap. The arrays are in device memory; `corners` holds `max_corners`.
  void detect(algo::Plane<std::uint8_t> grey, const algo::FastRule& rule,
              const FeatureOptions& features, algo::Corner* corners, std::uint32_t* count,
              std::uint32_t* dropped, const Stream& stream) {
    const CornerMap map = map_for(grey.size);
    mark_corners(grey, rule, map, stream);
    if (features.grid.cell > 0)
      thin_by_grid(map, grey.size, features.grid, features.threshold, dropped, stream);
    list_corners(map, corners, count, stream);
  }

 private:
  CornerMap map_for(algo::Extent size) {
    const algo::Extent tiles{algo::ceil_div(size.width, tile_width),
                             algo::ceil_div(size.height, tile_height)};
    bits_.reserve(tiles.area() * tile_height * tile_words);
    scores_.reserve(tiles.area() * tile_height * tile_width);
    counts_.reserve(tiles.area());
    return {tiles, bits_.data(), scores_.data(), counts_.data()};
  }

  DeviceBuffer<std::uint32_t> bits_;
  DeviceBuffer<std::uint8_t> scores_;
  DeviceBuffer<std::uint32_t> counts_;
};

/// One frame's features, on the device and then on the host.
class FeatureLists {
 public:
  FeatureLists() { counts_.reserve(1); }

  void add_downloads(const FeatureOptions& features, ListDownloads& downloads) const;
  /// Call this once the downloads from `add_downloads` are complete.
  void fill(const FeatureOptions& features, const Stream& stream, Result& result,
            ListKeypoints* later);
  /// Returns FAST's keypoints, which are on the device.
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

/// Finds the keypoints and descriptors of an 8-bit grey frame, without the host seeing a count.
class FeatureFinder {
 public:
  explicit FeatureFinder(const Stream& stream) : stream_(stream) {}

  /// `mask.data` may be null.
  void find(algo::Plane<std::uint8_t> grey, algo::Plane<std::uint8_t> mask,
            const FeatureOptions& features, FeatureLists& lists);
  /// In place of `find`.
  void describe(algo::Plane<std::uint8_t> grey, const FeatureOptions& features,
                const std::vector<cv::KeyPoint>& given, FeatureLists& lists);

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
