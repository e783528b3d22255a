#pragma once

#include "algo/basics.hpp"

namespace fourcorner::algo {

/// Packs a distance and an index, so that the least key is the nearest, and the first of equals.
using MatchKey = std::uint32_t;
inline constexpr MatchKey no_match = 0xffffffffU;

FOURCORNER_HD MatchKey match_key(int distance, int index) {
  return static_cast<MatchKey>(distance) << 20 | index;
}
FOURCORNER_HD int distance_of(MatchKey key) { return static_cast<int>(key >> 20); }
FOURCORNER_HD int index_of(MatchKey key) { return static_cast<int>(key & 0xfffffU); }

struct NearestTwo {
  MatchKey first = no_match;
  MatchKey second = no_match;

  FOURCORNER_HD void add(MatchKey key) {
    second = lesser(second, greater(first, key));
    first = lesser(first, key);
  }
};

struct MatchRule {
  bool cross_check;
  double ratio;

  /// `backward` has the nearest query of each of the other frame's descriptors.
  FOURCORNER_HD MatchKey accept(int query, NearestTwo nearest, const NearestTwo* backward) const {
    if (nearest.first == no_match) return no_match;
    if (cross_check && index_of(backward[index_of(nearest.first)].first) != query) return no_match;
    const bool has_rival = ratio < 1 && nearest.second != no_match;
    if (has_rival && distance_of(nearest.first) >= ratio * distance_of(nearest.second))
      return no_match;
    return nearest.first;
  }
};

}  // namespace fourcorner::algo
