#pragma once

// What becomes of an estimate: the frame's record, and whether it joins the reference.

#include "motion/align/crop.hpp"
#include "motion/align/estimator.hpp"
#include "motion/frame_motion.hpp"

namespace fourcorner::motion {

/// Where the frames to come are not known, the zoom cannot follow from them.
inline constexpr double live_zoom = 1.1;

/// A sequence's state. Its transforms are between whole frames that start at 0.
struct Course {
  int frames = 0;  ///< In the reference.
  int failures = 0;
  Affine to_reference;  ///< From the first reference to the present one.
  Affine last;
  Affine pace;  ///< The camera's slow motion in a frame.
  Affine correction;

  // What the reference takes from this frame.
  int adopts = 0;
  Affine adopted_by;
};

struct Setting {
  AlignTarget against;
  Point<double> origin;  ///< Of the region.
  Extent size;
  double relaxation;  ///< The share of a live correction that each frame gives up; 0 for none.
};

/// Follows the camera's pace, and takes off what each step differs from that.
FOURCORNER_HD Affine steadied(Course& course, const Affine& step, const Setting& setting) {
  course.pace = course.pace.towards(step, setting.relaxation / 2);
  const Affine wanted =
      (step * course.correction * course.pace.inverse()).towards({}, setting.relaxation);
  course.correction = Affine{}.towards(wanted, share_that_fits(wanted, setting.size, live_zoom));
  return course.correction * zoom_into(setting.size, live_zoom);
}

FOURCORNER_HD AlignRecord advance(Course& course, const Estimate& estimate, bool has_detail,
                                  const Setting& setting) {
  const bool is_first = course.frames == 0 && setting.against != AlignTarget::reference;
  AlignRecord record{};
  record.found = has_detail && (is_first || estimate.thumbnail.holds()) ? 1 : 0;
  record.transform = course.to_reference;
  if (is_first) {
    record.score = has_detail ? 1 : 0;
  } else {
    record.transform = estimate.transform.about(setting.origin) * course.to_reference;
    record.score = algo::greater(estimate.thumbnail.correlation(), 0.F);
    record.patches = static_cast<int>(estimate.thumbnail.compared);
    record.inliers = static_cast<int>(estimate.thumbnail.agreeing);
  }
  const bool found = record.found != 0;
  const bool chains = setting.against == AlignTarget::previous;
  course.failures = found ? 0 : course.failures + 1;
  // One failure may be a flash. After two it is a cut, and a chain goes on from where it was.
  const bool restarts = chains && has_detail && course.failures >= 2;
  const bool joins = found && (is_first || chains || setting.against == AlignTarget::mean);
  course.adopts = restarts || joins ? 1 : 0;
  course.frames = chains && course.adopts != 0 ? 1 : course.frames + course.adopts;
  course.adopted_by = course.frames > 1 ? estimate.transform : Affine{};

  const Affine step = found ? record.transform * course.last.inverse() : Affine{};
  if (found) course.last = record.transform;
  if (chains) course.to_reference = course.last;
  if (found) record.warp = record.transform;
  if (setting.relaxation > 0) {
    record.warp = steadied(course, step, setting);
    record.zoom = live_zoom;
  }
  return record;
}

}  // namespace fourcorner::motion
