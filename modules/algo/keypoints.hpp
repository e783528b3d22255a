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
