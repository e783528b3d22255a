#pragma once

// The parts of FAST that do not depend on the vector type. The score is in fast_score.inl.

#include "fourcorner/algo/basics.hpp"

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
  int threshold = 20;  ///< At least 1, so that a score of 0 can mean "no corner".
  bool nonmax = true;
};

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
