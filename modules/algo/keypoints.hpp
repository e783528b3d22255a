#pragma once

// Converts the detectors' compact records to OpenCV's types.

#include <array>
#include <opencv2/core/mat.hpp>
#include <span>
#include <vector>

#include "algo/matching.hpp"
#include "algo/orb.hpp"

namespace fourcorner::algo {

/// As cv::FAST does, this reports a response of 0 without suppression.
inline void append_keypoints(std::span<const Corner> corners, bool nonmax,
                             std::vector<cv::KeyPoint>& keypoints) {
  // Small pieces keep the first loop in the nearest cache, and each is copied by one call.
  alignas(64) std::array<cv::KeyPoint, 256> piece;
  for (cv::KeyPoint& point : piece) point.size = fast_keypoint_size;
  keypoints.reserve(keypoints.size() + corners.size());
  while (!corners.empty()) {
    const std::size_t count = std::min(corners.size(), piece.size());
    for (std::size_t i = 0; i < count; ++i) {
      piece[i].pt = {static_cast<float>(corners[i].x), static_cast<float>(corners[i].y())};
      piece[i].response = nonmax ? static_cast<float>(corners[i].score()) : 0.F;
    }
    keypoints.insert(keypoints.end(), piece.data(), piece.data() + count);
    corners = corners.subspan(count);
  }
}

inline void append_keypoints(std::span<const OrbPoint> points, const Pyramid& pyramid,
                             std::vector<cv::KeyPoint>& keypoints) {
  keypoints.reserve(keypoints.size() + points.size());
  for (const OrbPoint& point : points) {
    const float scale = pyramid.levels[point.level].scale;
    keypoints.emplace_back(static_cast<float>(point.corner.x) * scale,
                           static_cast<float>(point.corner.y()) * scale, orb_patch_size * scale,
                           point.angle, point.response, point.level);
  }
}

inline cv::Point2f on_its_level(const cv::KeyPoint& point, const Pyramid& pyramid) {
  const cv::Point2f at = point.pt * (1 / pyramid.levels[point.octave].scale);
  return {std::rint(at.x), std::rint(at.y)};
}

inline bool can_describe(const cv::KeyPoint& point, const Pyramid& pyramid) {
  if (point.octave < 0 || point.octave >= pyramid.count || !(point.angle <= 360)) return false;
  const cv::Point2f at = on_its_level(point, pyramid);
  return is_within_margin(at.x, at.y, pyramid.levels[point.octave].size);
}

/// It must be possible to describe them all.
inline std::vector<OrbPoint> orb_points(const std::vector<cv::KeyPoint>& keypoints,
                                        const Pyramid& pyramid) {
  std::vector<OrbPoint> points;
  points.reserve(keypoints.size());
  for (const cv::KeyPoint& each : keypoints) {
    const cv::Point at = on_its_level(each, pyramid);
    points.push_back({Corner::at(at.x, at.y, 0), each.response, each.angle, each.octave});
  }
  return points;
}

inline cv::Mat descriptor_matrix(std::span<const Descriptor> descriptors) {
  cv::Mat matrix(static_cast<int>(descriptors.size()), sizeof(Descriptor), CV_8U);
  if (!descriptors.empty()) std::memcpy(matrix.data, descriptors.data(), descriptors.size_bytes());
  return matrix;
}

/// `keys` has one entry for each query.
inline std::vector<cv::DMatch> match_pairs(std::span<const MatchKey> keys) {
  std::vector<cv::DMatch> pairs;
  for (int query = 0; query < std::ssize(keys); ++query) {
    const MatchKey key = keys[query];
    if (key != no_match)
      pairs.emplace_back(query, index_of(key), 0, static_cast<float>(distance_of(key)));
  }
  return pairs;
}

}  // namespace fourcorner::algo
