#pragma once

// The steps after FAST. All arrays, and all their lengths, are in device memory.

#include "algo/matching.hpp"
#include "algo/orb.hpp"
#include "cuda/runtime/stream.hpp"

namespace fourcorner::gpu {

struct FeatureCounts {
  std::uint32_t keypoints;
  std::uint32_t dropped;  ///< Zeroed and valid only if something can drop corners.
  std::uint32_t found[algo::max_levels];
  std::uint32_t ranked[algo::max_levels];
};

/// From `counts->found[0]` corners to `counts->keypoints`.
void keep_strongest(const algo::Corner* corners, int max_count, algo::Corner* kept,
                    FeatureCounts* counts, const Stream& stream);

/// Gives the pixels of cv::resize with INTER_LINEAR_EXACT.
void shrink(algo::Plane<std::uint8_t> from, algo::Plane<std::uint8_t> to, const Stream& stream);
/// As cv::ORB does: a pixel is kept only if those that it is made of are.
void shrink_mask(algo::Plane<std::uint8_t> from, algo::Plane<std::uint8_t> to,
                 const Stream& stream);

struct OrbLevels {
  struct Level {
    algo::Plane<std::uint8_t> image;
    int quota;
    algo::Corner* corners;     ///< FAST's, and afterwards the indices of the ranked ones in `x`.
    algo::Corner* short_list;  ///< As long as `corners`.
    float* responses;          ///< Likewise.
  };
  int count;
  Level at[algo::max_levels];
};

/// From `counts->found` corners of each level to `counts->keypoints` points and descriptors.
void rank_and_describe(const OrbLevels& levels, int max_points, algo::OrbPoint* points,
                       algo::Descriptor* descriptors, FeatureCounts* counts, const Stream& stream);

struct DescriptorList {
  const algo::Descriptor* items;
  const std::uint32_t* count;
  int capacity;
};

/// `scratch` holds both capacities together, and `matches` a key for each query.
void match_descriptors(DescriptorList queries, DescriptorList others, algo::MatchRule rule,
                       algo::NearestTwo* scratch, algo::MatchKey* matches, const Stream& stream);

}  // namespace fourcorner::gpu
