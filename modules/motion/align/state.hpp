#pragma once

// What becomes of an estimate: the frame's record, and whether it joins the reference.

#include "motion/align/crop.hpp"
#include "motion/align/estimator.hpp"
#include "motion/frame_motion.hpp"

namespace fourcorner::motion {

/// Where the frames to come are not known, the zoom cannot follow from them.
inline constexpr double live_zoom = 1.1;

/// A sequence's state. Its transforms are between whole frames that start at 0.
struct AlignState {
  int frames = 0;  ///< The reference is made of this many frames.
  int failures = 0;
  Affine to_reference;  ///< It maps the first reference to the present one.
  Affine last;
  Affine pace;  ///< This is the camera's slow motion per frame.
  Affine correction;

  // These say whether this frame joins the reference, and by which transform.
  int adopts = 0;
  Affine adopted_by;
};

struct Setting {
  AlignTarget against;
  Point<double> origin;  ///< This is the region's top left corner.
  Extent size;
  double relaxation;  ///< Each frame gives up this share of a live correction; 0 turns it off.
};

/// Follows the camera's pace, and takes off what each step differs from that.
FOURCORNER_HD Affine steadied(AlignState& state, const Affine& step, const Setting& setting) {
  state.pace = state.pace.towards(step, setting.relaxation / 2);
  const Affine wanted =
      (step * state.correction * state.pace.inverse()).towards({}, setting.relaxation);
  state.correction = Affine{}.towards(wanted, share_that_fits(wanted, setting.size, live_zoom));
  return state.correction * zoom_into(setting.size, live_zoom);
}

FOURCORNER_HD AlignRecord advance(AlignState& state, const Estimate& estimate, bool has_detail,
                                  const Setting& setting) {
  const bool is_first = state.frames == 0 && setting.against != AlignTarget::reference;
  AlignRecord record{};
  record.found = has_detail && (is_first || estimate.thumbnail.holds()) ? 1 : 0;
  record.transform = state.to_reference;
  if (is_first) {
    record.score = has_detail ? 1 : 0;
  } else {
    record.transform = estimate.transform.about(setting.origin) * state.to_reference;
    record.score = algo::greater(estimate.thumbnail.correlation(), 0.F);
    record.patches = static_cast<int>(estimate.thumbnail.compared);
    record.inliers = static_cast<int>(estimate.thumbnail.agreeing);
  }
  const bool found = record.found != 0;
  const bool chains = setting.against == AlignTarget::previous;
  state.failures = found ? 0 : state.failures + 1;
  // One failure may be a flash. After two it is a cut, and a chain goes on from where it was.
  const bool restarts = chains && has_detail && state.failures >= 2;
  const bool joins = found && (is_first || chains || setting.against == AlignTarget::mean);
  state.adopts = restarts || joins ? 1 : 0;
  state.frames = chains && state.adopts != 0 ? 1 : state.frames + state.adopts;
  state.adopted_by = state.frames > 1 ? estimate.transform : Affine{};

  const Affine step = found ? record.transform * state.last.inverse() : Affine{};
  if (found) state.last = record.transform;
  if (chains) state.to_reference = state.last;
  if (found) record.warp = record.transform;
  if (setting.relaxation > 0) {
    record.warp = steadied(state, step, setting);
    record.zoom = live_zoom;
  }
  return record;
}

}  // namespace fourcorner::motion
