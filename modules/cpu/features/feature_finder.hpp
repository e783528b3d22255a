#pragma once

#include <array>

#include "algo/orb.hpp"
#include "cpu/features/fast.hpp"
#include "motion/records.hpp"

namespace fourcorner::cpu {

/// Finds the keypoints and descriptors of an 8-bit grey frame.
class FeatureFinder {
 public:
  /// `mask.data` may be null.
  void find(algo::Plane<std::uint8_t> grey, algo::Plane<std::uint8_t> mask,
            const FeatureOptions& features, Result& result);
  /// In place of `find`.
  void describe_given(algo::Plane<std::uint8_t> grey, const FeatureOptions& features,
                      const std::vector<cv::KeyPoint>& given, Result& result);
  /// Returns one for each slot, which lasts until the next call.
  std::span<const algo::Descriptor> describe_tracks(algo::Plane<std::uint8_t> grey,
                                                    std::span<const motion::TrackRecord> tracks);
  /// Returns FAST's keypoints from the last call.
  const std::vector<algo::Corner>& corners() const { return corners_; }

 private:
  void find_corners(algo::Plane<std::uint8_t> grey, const algo::FastRule& rule,
                    const FeatureOptions& features, Result& result);
  void find_fast(algo::Plane<std::uint8_t> grey, const algo::FastRule& rule,
                 const FeatureOptions& features, Result& result);
  void find_orb(algo::Plane<std::uint8_t> grey, algo::FastRule rule, const FeatureOptions& features,
                Result& result);
  void describe_points();
  void rank_by_harris(algo::Plane<std::uint8_t> image, int level, int quota);

  FastDetector fast_;
  std::vector<algo::Corner> corners_;
  std::array<cv::Mat, algo::max_levels> levels_;
  /// As in cv::ORB, a level keeps the pixels that are made only of kept pixels of the one before.
  std::array<cv::Mat, algo::max_levels> masks_;
  std::vector<algo::OrbPoint> ranked_;
  std::vector<algo::OrbPoint> points_;
  std::vector<algo::Descriptor> descriptors_;
};

}  // namespace fourcorner::cpu
