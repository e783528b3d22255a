#pragma once

// What becomes of an estimate: the frame's record, and whether it joins the reference.

#include "motion/align/estimator.hpp"
#include "motion/align/stage.hpp"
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
  Affine pace;  ///< This is the camera's slow motion per frame, on the stage.
  Affine correction;
  Box lit;
  /// In the aligner's view: how the last frame lay to the present reference, and how the next one
  /// would if it moved on as that did.
  Affine expected[2];
  float best_score = 0;  ///< No frame has been more like the present reference.
  int uses = 0;          ///< So many frames have been measured against it.
  int short_lived = 0;   ///< So many references in a row have faded at once.

  // These say whether this frame joins the reference, and by which transform.
  int adopts = 0;
  Affine adopted_by;
};

struct Setting {
  AlignTarget against;
  Affine to_frame;  ///< It maps the aligner's view to the whole frame.
  Extent size;
  double pixel_width;
  double relaxation;  ///< Each frame gives up this share of a live correction; 0 turns it off.
  int moment;
};

/// Follows the camera's pace, and takes off what each step differs from that.
FOURCORNER_HD Affine steadied(AlignState& state, const Affine& step, const Stage& stage,
                              double relaxation) {
  state.pace = without_zoom(state.pace.towards(step, relaxation / 2));
  const Affine wanted = (step * state.correction * state.pace.inverse()).towards({}, relaxation);
  state.correction = stage.fitted(without_zoom(wanted), live_zoom);
  return stage.warp_for(state.correction, live_zoom);
}

/// Says whether the frame takes the place of the reference, or joins it.
FOURCORNER_HD void choose_reference(AlignState& state, const Estimate& estimate, bool found,
                                    bool is_first, bool has_detail, AlignTarget against) {
  // A specimen that outgrows its references so soon fits them badly before the score says so.
  const bool chains = against == AlignTarget::previous || state.short_lived >= 2;
  const bool adapts = against == AlignTarget::automatic;
  state.failures = found ? 0 : state.failures + 1;
  // One failure may be a flash. After two it is a cut, and a chain goes on from where it was.
  const bool restarts = (chains || adapts) && has_detail && state.failures >= 2;
  // The reference goes while it still fits well enough to hand on an exact place.
  const float score = estimate.thumbnail.correlation();
  const float by_chance = (1 - score * score) / std::sqrt(estimate.thumbnail.compared + 1);
  const bool has_faded =
      adapts && found &&
      state.best_score - score > algo::greater(0.1F * state.best_score, by_chance);
  const bool replaces = restarts || has_faded || (found && (is_first || chains));
  if (has_faded || restarts)
    state.short_lived = has_faded && state.uses < 4 ? state.short_lived + 1 : 0;
  state.uses = replaces ? 0 : state.uses + 1;
  state.adopts = replaces || (found && against == AlignTarget::mean) ? 1 : 0;
  state.frames = replaces ? 1 : state.frames + state.adopts;
  state.adopted_by = state.frames > 1 ? estimate.transform : Affine{};
  if (found) {
    state.expected[1] = estimate.transform * state.expected[0].inverse() * estimate.transform;
    state.expected[0] = estimate.transform;
    state.best_score = algo::greater(state.best_score, score);
  }
  if (!replaces) return;
  state.to_reference = state.last;
  state.expected[1] = found ? state.expected[1] * state.expected[0].inverse() : Affine{};
  state.expected[0] = {};
  state.best_score = 0;
}

FOURCORNER_HD void advance(AlignState& state, const Estimate& estimate, bool has_detail,
                           const Setting& setting, AlignRecord& record) {
  const bool is_first = state.frames == 0 && setting.against != AlignTarget::reference;
  const bool found = has_detail && (is_first || estimate.holds());
  const auto in_frame = [&](const Affine& own) {
    return is_first ? state.to_reference
                    : setting.to_frame * own * setting.to_frame.inverse() * state.to_reference;
  };
  if (setting.moment == 0) {
    record = AlignRecord();
    record.score =
        is_first ? (has_detail ? 1.F : 0.F) : algo::greater(estimate.thumbnail.correlation(), 0.F);
    record.patches = is_first ? 0 : static_cast<int>(estimate.thumbnail.compared);
    record.inliers = is_first ? 0 : static_cast<int>(estimate.thumbnail.agreeing);
  }
  record.count = setting.moment + 1;
  Moment& moment = record.moments[setting.moment];
  const Affine back = state.last.inverse();
  moment = {found ? 1 : 0, in_frame(estimate.transform), {}, in_frame(estimate.free) * back};
  if (found) moment.warp = state.last = moment.transform;
  choose_reference(state, is_first ? Estimate{} : estimate, found, is_first, has_detail,
                   setting.against);
  if (setting.relaxation == 0) return;
  const Stage stage = Stage::within(state.lit, setting.size, setting.pixel_width);
  // A frame that cannot be measured goes on at the camera's pace.
  const Affine step = found ? without_zoom(stage.from_frame(moment.transform * back)) : state.pace;
  moment.warp = steadied(state, step, stage, setting.relaxation);
  record.zoom = live_zoom;
  record.lit = state.lit;
  record.picture = stage.box;
}

}  // namespace fourcorner::motion
