#pragma once

// Starts tracks: at the points that a program gives, and at corners whose cells have none.

#include "motion/frame_motion.hpp"
#include "motion/track/slots.hpp"

namespace fourcorner::motion {

/// Lists of indices, and their lengths.
struct Births {
  int* free_slots;
  int* corners;
  int* counts;
  const Spot* given;
  int given_count;
};

template <class Executor>
void list_births(Executor& executor, TrackView view, CornerList corners, int crowd, Births births) {
  executor.list_where(
      corners.count, corners.max_count,
      [=] FOURCORNER_DEVICE(int i) {
        const algo::Corner corner = corners.corners[i];
        return view.cell_at({static_cast<float>(corner.x), static_cast<float>(corner.y())})
                   .is_taken == 0;
      },
      births.corners, births.counts + 1);
  // As a scene recedes, its tracks crowd together, and would leave no slot for what comes in.
  executor.list_where(
      nullptr, view.capacity,
      [=] FOURCORNER_DEVICE(int i) {
        if (view.records[i].age < 0) return true;
        const Cell cell = view.cell_at({view.records[i].x, view.records[i].y});
        return cell.tracks > crowd && cell.youngest == view.youth_of(i);
      },
      births.free_slots, births.counts);
}

/// Below this, FAST fires on a camera's noise.
inline constexpr int faint_score = 10;

/// Halving the resolution takes the slopes out of noise, but steepens those of anything real.
template <class Team>
FOURCORNER_HD bool is_noise(Team team, const Pyramid& pyramid, Spot point) {
  const Window window(pyramid.levels[0], point);
  typename Team::Values sum{};
  for (int step = 0; step < Team::steps; ++step) {
    const auto twist = window.load(team, step, 1, 1) + window.load(team, step, -1, -1) -
                       (window.load(team, step, 1, -1) + window.load(team, step, -1, 1));
    sum += where_known(twist, twist * twist);
  }
  const Window coarse =
      pyramid.count > 1 ? Window(pyramid.levels[1], point * 0.5F - Spot{0.25F, 0.25F}) : window;
  // White noise that is smoothed as the first level is has this ratio there.
  return Sought<Team>(team, coarse).slopes.weakest() < 0.15F * team.sum(sum);
}

template <class Executor>
void start_tracks(Executor& executor, Pyramid pyramid, TrackView view, CornerList corners,
                  Births births) {
  using Team = typename Executor::Team;
  executor.for_each_patch(view.capacity, [=] FOURCORNER_DEVICE(int index, Team team) {
    const int count = algo::lesser(births.counts[0] - births.given_count, births.counts[1]);
    const int rank = index - births.given_count;
    if (index >= births.counts[0] || (rank >= 0 && rank >= count)) return;
    const Level& now = pyramid.levels[0];
    Spot point{};
    if (rank < 0) {
      point = births.given[index];
    } else {
      // If slots are short, the corners are taken evenly.
      const algo::Corner corner =
          corners.corners[births.corners[std::int64_t{rank} * births.counts[1] / count]];
      point = {static_cast<float>(corner.x), static_cast<float>(corner.y())};
      // FAST also fires on edges.
      if (!Sought<Team>(team, Window(now, point)).is_corner() ||
          (corner.score() < faint_score && is_noise(team, pyramid, point)))
        return;
    }
    const int slot = births.free_slots[index];
    view.slots[slot].anchor.take(team, now, point);
    const Spot near = view.step_near(point);
    team.share(1, [&](int /*only*/) {
      TrackSlot& own = view.slots[slot];
      own.age = 0;
      ++own.serial;
      own.pose = Pose::shift(point);
      own.velocity = std::isnan(near.x) || view.census->shows_cut() ? Spot{0, 0} : near;
      own.score = 1;
      view.publish(slot);
    });
  });
}

}  // namespace fourcorner::motion
