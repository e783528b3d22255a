#pragma once

// The parts of FAST that do not depend on the vector type. The score is in fast_score.inl.

#include "algo/image_view.hpp"
#include "fourcorner/options.hpp"

namespace fourcorner::algo {

inline constexpr int ring_size = 16;
inline constexpr int ring_radius = 3;
inline constexpr float fast_keypoint_size = 7;

/// The offset in memory of the ring's k-th pixel, going round from straight below the centre.
template <class Offset>
FOURCORNER_HD constexpr Offset ring_offset(int k, Offset row_stride) {
  constexpr int across[ring_size] = {0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1};
  return across[(k + 4) % ring_size] * row_stride + across[k];
}

struct FastRule {
  int threshold = 20;
  bool nonmax = true;
  int arc = 9;
  bool keep_ties = false;      ///< A corner need only equal the neighbours that come after it.
  int margin = 0;              ///< No corner may lie this near to the edge.
  Plane<std::uint8_t> mask{};  ///< If there is one, it has the image's size.

  /// This test comes after suppression, as OpenCV's masks do.
  FOURCORNER_HD bool admits(int x, int y, Extent image) const {
    if (x < margin || y < margin || x >= image.width - margin || y >= image.height - margin)
      return false;
    return mask.data == nullptr || mask(x, y) != 0;
  }
};

/// A corner's score does not depend on the threshold, and neither does its suppression. So one pass
/// at the grid's lower threshold finds the corners of both.
inline FastRule fast_rule(const FeatureOptions& features, Plane<std::uint8_t> mask) {
  const int fallback = features.grid.cell > 0 ? features.grid.min_threshold : 0;
  const int threshold = fallback > 0 ? lesser(fallback, features.threshold) : features.threshold;
  FastRule rule;
  // In cv::FAST, a corner whose score is 0 does not beat a pixel that is no corner.
  rule.threshold = features.nonmax ? greater(threshold, 1) : threshold;
  rule.nonmax = features.nonmax;
  rule.arc = features.arc;
  rule.keep_ties = features.keep_ties;
  rule.mask = mask;
  return rule;
}

/// Calls `action` with the arc's length as a constant.
template <class Action>
void with_arc(int arc, Action action) {
  switch (arc) {
    case 9: return action(std::integral_constant<int, 9>());
    case 10: return action(std::integral_constant<int, 10>());
    case 11: return action(std::integral_constant<int, 11>());
    default: return action(std::integral_constant<int, 12>());
  }
}

struct alignas(8) Corner {
  std::uint32_t x;
  std::uint32_t y_and_score;

  FOURCORNER_HD static Corner at(int x, int y, int score) {
    return {static_cast<std::uint32_t>(x), static_cast<std::uint32_t>(y << 8 | score)};
  }
  FOURCORNER_HD int y() const { return static_cast<int>(y_and_score >> 8); }
  FOURCORNER_HD int score() const { return static_cast<int>(y_and_score & 255U); }
};

}  // namespace fourcorner::algo
