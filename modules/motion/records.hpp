#pragma once

// What comes back from the executor's memory, and its public form.

#include <span>

#include "fourcorner/frame.hpp"
#include "fourcorner/options.hpp"
#include "motion/affine.hpp"

namespace fourcorner::motion {

/// A stack or a folder is taken to have this many frames a second.
inline constexpr double nominal_rate = 25;

/// The pixels from `left` and `top` on, and before `right` and `bottom`.
struct Box {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;

  FOURCORNER_HD bool is_empty() const { return right <= left || bottom <= top; }
  FOURCORNER_HD bool has(int x, int y) const {
    return x >= left && x < right && y >= top && y < bottom;
  }
  FOURCORNER_HD Box joined(const Box& b) const {
    if (is_empty() || b.is_empty()) return is_empty() ? b : *this;
    return {algo::lesser(left, b.left), algo::lesser(top, b.top), algo::greater(right, b.right),
            algo::greater(bottom, b.bottom)};
  }
};

/// How one moment lies to the reference: a whole frame, or one of its fields. Images start at 0.
struct Moment {
  int found = 0;
  Affine transform{};
  Affine warp{};
  /// For steadying: the step from the moment before, if that may also shear and stretch.
  Affine free_step{};
};

/// An Alignment in the executor's memory.
struct AlignRecord {
  Moment moments[2]{};  ///< The second is that of the later field.
  int count = 1;
  float score = 0;
  int patches = 0;
  int inliers = 0;
  double zoom = 1;
  Box lit{};      ///< For steadying: all that has not been black so far.
  Box picture{};  ///< What lies outside this stays as it is. It is empty if there are no bars.
};

/// Restates a transform whose origin is the first pixel's centre.
Affine from_edge(const cv::Matx23d& m);
AlignRecord record_of(const Alignment& alignment);
Alignment alignment_of(const AlignRecord& record);

/// What the host sees of one slot for a track.
struct TrackRecord {
  float x;
  float y;
  int age;     ///< It is -1 if the slot is free.
  int serial;  ///< So many tracks have begun in it.
  float score;
};

/// A track's place is its slot, and which of that slot's tracks it is.
FOURCORNER_HD std::int64_t place_of(int slot, int serial) {
  return std::int64_t{serial} << 32 | slot;
}
FOURCORNER_HD int slot_of(std::int64_t place) { return static_cast<int>(place & INT32_MAX); }

/// A corner starts a track only in a cell that has none.
int track_cell_side(const FeatureOptions& features);
int track_capacity(const FeatureOptions& features, algo::Extent frame);
/// Each `id` is only the track's place, and there are no tails yet.
std::vector<Track> tracks_of(std::span<const TrackRecord> records);

}  // namespace fourcorner::motion

struct fourcorner::AlignDetails {
  motion::AlignRecord record;
};
