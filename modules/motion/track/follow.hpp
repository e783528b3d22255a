#pragma once

// Moves the tracks into the next frame: first each on its own, and then the rest by their
// neighbours.

#include "motion/track/slots.hpp"

namespace fourcorner::motion {

/// How tracks are searched for in one frame.
struct Pursuit {
  Pyramid before;
  Pyramid now;
  int top;
  float spacing;  ///< A patch's samples lie so many pixels apart.
  bool is_predicted;
  float homography[9];

  /// Returns how the prediction moves the pixels around a point, with that point's step as its
  /// shift.
  FOURCORNER_HD Pose predicted_at(Spot at) const {
    if (!is_predicted) return {};
    const float(&h)[9] = homography;
    const float by = 1 / (h[6] * at.x + h[7] * at.y + h[8]);
    const Spot to = Spot{h[0] * at.x + h[1] * at.y + h[2], h[3] * at.x + h[4] * at.y + h[5]} * by;
    return {(h[0] - h[6] * to.x) * by, (h[1] - h[7] * to.x) * by, to.x - at.x,
            (h[3] - h[6] * to.y) * by, (h[4] - h[7] * to.y) * by, to.y - at.y};
  }

  bool is_shaped() const { return is_predicted || spacing != 1; }

  /// The earlier patch is drawn as it will look, so far as it can be.
  FOURCORNER_HD Shapes<ShapedWindow> shapes_for(const Pose& predicted) const {
    const Pose own = Pose::zoom(spacing);
    const auto fitted = [](const Pose& shape) {
      return ShapedWindow::max_stretch /
             algo::greater(ShapedWindow::max_stretch,
                           algo::greater(std::abs(shape.xx) + std::abs(shape.xy),
                                         std::abs(shape.yx) + std::abs(shape.yy)));
    };
    Pose back = predicted.inverse() * own;
    back.x0 = back.y0 = 0;
    const Pose less = Pose::zoom(fitted(back));
    return {back * less, own * less};
  }
};

/// One search for a track: from where, and over which levels.
struct Attempt {
  Spot step;
  int top;
  int bottom;
  float least;  ///< It takes this correlation, unless the track is found where it was expected.
};

inline constexpr float sure_correlation = 0.9F;

template <class Team, class Patch>
FOURCORNER_HD Flow search(Team team, const Pursuit& pursuit, const Shapes<Patch>& shapes,
                          Spot start, Spot expected, Attempt attempt, Flow best) {
  Spot from = start;
  Spot guess = start + attempt.step;
  Descent descent{attempt.top, attempt.bottom, true};
  Flow flow{};
  // A loop keeps the code for the way there and the way back one.
  for (int way = 0;; ++way) {
    const Flow found = follow(
        team, way == 0 ? pursuit.before : pursuit.now, way == 0 ? pursuit.now : pursuit.before,
        way == 0 ? shapes : Shapes<Patch>{shapes.to, shapes.from}, from, guess, descent);
    if (way == 1) return found.correlation > 0 && (found.end - start).length() < 1 ? flow : best;
    flow = found;
    // A search finds something everywhere, so only what was foreseen may fit loosely.
    const bool is_foreseen = (flow.end - start - expected).length() < 0.4F * expected.length();
    if (flow.correlation <= algo::greater(best.correlation, is_foreseen ? 0.3F : attempt.least) ||
        !is_within(flow.end, pursuit.now.levels[0].size, 0))
      return best;
    // A wide search may have found a look-alike, so it must find its way back unaided.
    const bool is_sure = flow.correlation >= sure_correlation && attempt.top == 1;
    from = flow.end;
    guess = is_sure ? start : flow.end - attempt.step;
    descent = {is_sure ? attempt.bottom : attempt.top, attempt.bottom, false};
  }
}

/// Fits the track's first patch where the flow has ended. Returns false if the track is lost.
template <class Team>
FOURCORNER_HD bool settle(Team team, const Level& now, const Flow& flow, Anchor& anchor,
                          Pose& pose) {
  pose.x0 = flow.end.x;
  pose.y0 = flow.end.y;
  const float likeness = AnchorFit<Team>(team, anchor, now).refine(pose);
  const bool is_alike = likeness > 0.8F;
  const float apart = (Spot{pose.x0, pose.y0} - flow.end).length();
  // The track has slid off its corner, as where one thing passes behind another.
  if (is_alike && apart > 2.5F) return false;
  const bool holds = is_alike && apart < 1;
  if (!holds) pose = Pose::shift(flow.end);
  // The patch looks too different by now to be fitted well.
  if (!holds || pose.area() > 2.5F || pose.area() < 0.4F) {
    pose = Pose::shift({pose.x0, pose.y0});
    anchor.take(team, now, {pose.x0, pose.y0});
  }
  return true;
}

/// Looks for a track, and moves it if it is found. `near` is NaN, or how its neighbours have moved.
template <class Patch, class Team>
FOURCORNER_HD void move_on(Team team, const Pursuit& pursuit, TrackSlot& slot, Spot near) {
  const Spot start = slot.point();
  const Pose predicted = pursuit.predicted_at(start);
  const Spot foreseen{predicted.x0, predicted.y0};
  const bool is_led = !std::isnan(near.x);
  const Spot expected = foreseen + (is_led ? near : slot.velocity);
  Shapes<Patch> shapes{};
  if constexpr (std::is_same_v<Patch, ShapedWindow>) shapes = pursuit.shapes_for(predicted);
  const int small = algo::lesser(1, pursuit.top);
  Flow best{start};
  const bool is_possible = predicted.area() > 0.1F && predicted.area() < 10;
  for (int i = 0; is_possible && i < (is_led ? 2 : 4) && best.correlation < sure_correlation; ++i) {
    // The cheap search comes first. The last on its own is for a small thing that the coarse levels
    // do not see, and the last of a led track for noise or blur that hides the finest level.
    const Attempt attempt = i == 0   ? Attempt{expected, small, 0, 0.6F}
                            : is_led ? Attempt{expected, small, small, 0.6F}
                            : i == 3 ? Attempt{foreseen, small, 0, 0.95F}
                                     : Attempt{i == 1 ? expected : foreseen, pursuit.top, 0, 0.6F};
    const bool is_repeat = i == 2 && slot.velocity.length() < 1;
    if (!is_repeat && (attempt.bottom == 0 || best.correlation == 0))
      best = search(team, pursuit, shapes, start, expected, attempt, best);
  }
  Pose pose = predicted * slot.pose;
  const bool lasts =
      best.correlation > 0 && settle(team, pursuit.now.levels[0], best, slot.anchor, pose);
  team.share(lasts ? 1 : 0, [&](int /*only*/) {
    slot.pose = pose;
    slot.velocity = slot.point() - start - foreseen;
    slot.score = best.correlation;
  });
}

/// It runs twice. Only the second run knows how the others fared, and says what becomes of a track.
template <class Patch, class Executor>
void follow_tracks(Executor& executor, Pursuit pursuit, TrackView view, bool is_second) {
  using Team = typename Executor::Team;
  executor.for_each_patch(view.capacity, [=] FOURCORNER_DEVICE(int index, Team team) {
    TrackSlot& slot = view.slots[index];
    const Spot start = slot.point();
    if (slot.age < 0 || (is_second && view.census->shows_cut()))
      return team.share(1, [&](int /*only*/) { view.end(index); });
    team.share(is_second ? 0 : 1, [&](int /*only*/) { slot.score = 0; });
    const Spot near = is_second && slot.score == 0 ? view.step_near(start) : Spot{NAN, NAN};
    if (!is_second || !std::isnan(near.x)) move_on<Patch>(team, pursuit, slot, near);
    team.share(1, [&](int /*only*/) {
      if (!is_second) {
        for (int i = 0; i < (slot.age > 0 ? 2 : 1); ++i) {
          algo::take_ticket(view.census->sought[i]);
          if (slot.score > 0) algo::take_ticket(view.census->found[i]);
        }
        if (slot.score == 0) return;
        return view.add_step(start, slot.velocity);
      }
      const Spot point = slot.point();
      if (slot.score == 0 || view.is_masked(point)) return view.end(index);
      ++slot.age;
      view.publish(index);
      algo::take_ticket(view.cell_at(point).tracks);
      algo::raise_to(view.cell_at(point).youngest, view.youth_of(index));
      for (int corner = 0; corner < 4; ++corner) {
        const Spot beside{corner % 2 == 0 ? -3.F : 3.F, corner < 2 ? -3.F : 3.F};
        algo::raise_to(view.cell_at(point + beside).is_taken, 1);
      }
    });
  });
}

}  // namespace fourcorner::motion
