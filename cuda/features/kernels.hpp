#pragma once

// The steps after FAST. All arrays, and all their lengths, are in device memory.

#include "algo/matching.hpp"
#include "algo/orb.hpp"
#include "cuda/runtime/stream.hpp"
#include "motion/records.hpp"

namespace fourcorner::gpu {

struct FeatureCounts {
  std::uint32_t keypoints;
  std::uint32_t dropped;  ///< It is zeroed and valid only if something can drop corners.
  std::uint32_t found[algo::max_levels];
  std::uint32_t ranked[algo::max_levels];
};

/// Keeps the strongest of `counts->found[0]` corners, and sets `counts->keypoints`.
void keep_strongest(const algo::Corner* corners, int max_count, algo::Corner* kept,
                    FeatureCounts* counts, const Stream& stream);

/// Gives the pixels of cv::resize with INTER_LINEAR_EXACT.
void shrink(algo::Plane<std::uint8_t> from, algo::Plane<std::uint8_t> to, const Stream& stream);
/// Keeps a pixel only if all those that it is made of are kept, as cv::ORB does.
void shrink_mask(algo::Plane<std::uint8_t> from, algo::Plane<std::uint8_t> to,
                 const Stream& stream);

struct OrbLevels {
  struct Level {
    algo::Plane<std::uint8_t> image;
    int quota;
    algo::Corner* corners;     ///< Ranking overwrites each `x` with an index into `short_list`.
    algo::Corner* short_list;  ///< It is as long as `corners`.
    float* responses;          ///< It has one Harris response for each of `short_list`.
  };
  int count;
  Level at[algo::max_levels];
};

/// Turns each level's `counts->found` corners into `counts->keypoints` points and descriptors.
void rank_and_describe(const OrbLevels& levels, int max_points, algo::OrbPoint* points,
                       algo::Descriptor* descriptors, FeatureCounts* counts, const Stream& stream);

/// Describes `count` points that are there already, and sets `counts->keypoints`.
void describe_given(const OrbLevels& levels, int count, algo::OrbPoint* points,
                    algo::Descriptor* descriptors, FeatureCounts* counts, const Stream& stream);
/// Gives each of `count` slots a descriptor.
void describe_tracks(algo::Plane<std::uint8_t> grey, const motion::TrackRecord* tracks, int count,
                     algo::Descriptor* descriptors, const Stream& stream);

struct DescriptorList {
  const algo::Descriptor* items;
  const std::uint32_t* count;
  int capacity;
};

/// `scratch` holds both capacities together, and `matches` a key for each query.
void match_descriptors(DescriptorList queries, DescriptorList others, algo::MatchRule rule,
                       algo::NearestTwo* scratch, algo::MatchKey* matches, const Stream& stream);

}  // namespace fourcorner::gpu
