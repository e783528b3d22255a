#pragma once

// A volume's samples on their way into a block and out of it.

#include "engine/volume/division.hpp"
#include "engine/volume/planes.hpp"

namespace fourcorner {

/// What is filtered of a volume.
struct Subject {
  const Planes& in;
  Planes& out;
  cv::Rect region;
  bool has_nan_holes;
  double no_data;  ///< NaN for none.
};

/// Copies a plane to the result, and adds its samples to the sums. Throws InputError for infinity.
void start_plane(const Subject& subject, int plane, SampleSums& sums);

using BlockPlace = std::array<AxisCut::Block, 3>;

/// Holes are bridged along their rows.
void load_block(const Subject& subject, const BlockPlan& plan, const BlockPlace& place,
                VolumeBackend& backend);
void store_block(const Subject& subject, const BlockPlan& plan, const BlockPlace& place,
                 VolumeBackend& backend);

}  // namespace fourcorner
