#pragma once

// What comes back from the executor's memory, and its public form.

#include <span>

#include "fourcorner/frame.hpp"
#include "fourcorner/options.hpp"
#include "motion/affine.hpp"

namespace fourcorner::motion {

/// A stack or a folder is taken to have this many frames a second.
inline constexpr double nominal_rate = 25;

/// An Alignment whose images start at 0.
struct AlignRecord {
  int found = 0;
  float score = 0;
  int patches = 0;
  int inliers = 0;
  Affine transform{};
  Affine warp{};
  double zoom = 1;
};

AlignRecord record_of(const Alignment& alignment);
Alignment alignment_of(const AlignRecord& record);

/// What the host sees of one slot for a track.
struct TrackRecord {
  float x;
  float y;
  int age;  ///< It is -1 if the slot is free.
};

/// A corner starts a track only in a cell that has none.
int track_cell_side(const FeatureOptions& features);
int track_capacity(const FeatureOptions& features, algo::Extent frame);
/// Each `id` is only the slot's number, and there are no tails yet.
std::vector<Track> tracks_of(std::span<const TrackRecord> records);

}  // namespace fourcorner::motion
