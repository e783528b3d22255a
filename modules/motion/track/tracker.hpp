#pragma once

#include "algo/atomics.hpp"
#include "filter/pixel_ops.hpp"
#include "motion/frame_motion.hpp"
#include "motion/track/anchor.hpp"

namespace fourcorner::motion {

/// A place for one track at a time.
struct TrackSlot {
  int age;  ///< It is -1 while the slot is free.
  Pose pose;
  Spot velocity;
  Anchor anchor;

  FOURCORNER_HD Spot point() const { return {pose.x0, pose.y0}; }
};

struct Cell {
  int tracks;
  int youngest;  ///< This is the highest `youth_of` among the cell's tracks.
  int is_taken;  ///< A track just outside takes it too, as its corner may lie in here.
};

/// All that one frame's steps share.
struct TrackView {
  TrackSlot* slots;
  TrackRecord* records;
  int capacity;
  Grid<Cell> cells;
  int cell_side;
  Plane<std::uint8_t> mask;

  FOURCORNER_HD Cell& cell_at(Spot point) const {
    return cells(algo::clamp(static_cast<int>(point.x) / cell_side, 0, cells.size.width - 1),
                 algo::clamp(static_cast<int>(point.y) / cell_side, 0, cells.size.height - 1));
  }
  FOURCORNER_HD int youth_of(int slot) const {
    return algo::greater(2047 - slots[slot].age, 0) << 20 | slot;
  }
  FOURCORNER_HD void end(int slot) const { slots[slot].age = records[slot].age = -1; }
  FOURCORNER_HD void put(int slot, int age, const Pose& pose, Spot velocity) const {
    slots[slot].age = age;
    slots[slot].pose = pose;
    slots[slot].velocity = velocity;
    records[slot] = {pose.x0, pose.y0, age};
  }
};

/// Tries the cheap search first: near where the track's speed would take it. The last is for a
/// small thing that the coarse levels do not see.
template <class Team>
FOURCORNER_HD Flow find_again(Team team, const Pyramid& before, const Pyramid& now,
                              const TrackSlot& slot) {
  constexpr float sure = 0.9F;
  const Spot start = slot.point();
  Flow best{start};
  for (int attempt = slot.age == 0 ? 2 : 0; attempt < 4 && best.correlation < sure; ++attempt) {
    const int top = attempt == 0 || attempt == 3 ? 1 : now.count;
    const Spot guess = attempt < 2 ? slot.velocity : Spot{0, 0};
    const Flow flow = follow(team, before, now, start, start + guess, top);
    // A search finds something everywhere, so only what was foreseen may fit loosely.
    const bool is_foreseen =
        (flow.end - start - slot.velocity).length() < 0.4F * slot.velocity.length();
    if (flow.correlation <= algo::greater(best.correlation, is_foreseen ? 0.3F : 0.6F) ||
        !is_within(flow.end, now.levels[0].size, 0))
      continue;
    // A wide search may have found a look-alike, so it must find its way back unaided.
    const bool is_sure = flow.correlation >= sure && top == 1;
    const Flow back =
        follow(team, now, before, flow.end, is_sure ? start : flow.end - guess, is_sure ? 0 : top);
    if (back.correlation > 0 && (back.end - start).length() < 1) best = flow;
  }
  return best;
}

/// Moves a track into this frame. Returns false if the track is lost.
template <class Team>
FOURCORNER_HD bool move_on(Team team, const Pyramid& before, const Pyramid& now, TrackSlot& slot,
                           Pose& pose) {
  const Flow flow = find_again(team, before, now, slot);
  if (flow.correlation == 0) return false;
  pose.x0 = flow.end.x;
  pose.y0 = flow.end.y;
  const float likeness = AnchorFit<Team>(team, slot.anchor, now.levels[0]).refine(pose);
  const bool is_alike = likeness > 0.8F;
  const float apart = (Spot{pose.x0, pose.y0} - flow.end).length();
  // The track has slid off its corner, as where one thing passes behind another.
  if (is_alike && apart > 2.5F) return false;
  const bool holds = is_alike && apart < 1;
  if (!holds) pose = Pose::shift(flow.end);
  // The patch looks too different by now to be fitted well.
  if (!holds || pose.area() > 2.5F || pose.area() < 0.4F) {
    pose = Pose::shift({pose.x0, pose.y0});
    slot.anchor.take(team, now.levels[0], {pose.x0, pose.y0});
  }
  return true;
}

template <class Executor>
void follow_tracks(Executor& executor, const Pyramid& before, const Pyramid& now, TrackView view) {
  using Team = typename Executor::Team;
  executor.for_each_patch(view.capacity, [=] FOURCORNER_DEVICE(int index, Team team) {
    TrackSlot& slot = view.slots[index];
    Pose pose = slot.pose;
    const bool lasts = slot.age >= 0 && move_on(team, before, now, slot, pose);
    team.share(1, [&](int /*only*/) {
      const Spot point{pose.x0, pose.y0};
      if (!lasts ||
          (view.mask.data != nullptr && view.mask(static_cast<int>(std::rint(point.x)),
                                                  static_cast<int>(std::rint(point.y))) == 0))
        return view.end(index);
      view.put(index, slot.age + 1, pose, point - slot.point());
      algo::take_ticket(view.cell_at(point).tracks);
      algo::raise_to(view.cell_at(point).youngest, view.youth_of(index));
      for (int corner = 0; corner < 4; ++corner) {
        const Spot near{corner % 2 == 0 ? -3.F : 3.F, corner < 2 ? -3.F : 3.F};
        algo::raise_to(view.cell_at(point + near).is_taken, 1);
      }
    });
  });
}

/// Lists of indices, and their lengths.
struct Births {
  int* free_slots;
  int* corners;
  int* counts;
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

template <class Executor>
void start_tracks(Executor& executor, Level now, TrackView view, CornerList corners,
                  Births births) {
  using Team = typename Executor::Team;
  executor.for_each_patch(view.capacity, [=] FOURCORNER_DEVICE(int index, Team team) {
    const int count = algo::lesser(births.counts[0], births.counts[1]);
    if (index >= count) return;
    // If slots are short, the corners are taken evenly.
    const algo::Corner corner =
        corners.corners[births.corners[std::int64_t{index} * births.counts[1] / count]];
    const Spot point{static_cast<float>(corner.x), static_cast<float>(corner.y())};
    const Sought<Team> patch(team, Window(now, point));
    // FAST also fires on edges, and on single noisy pixels.
    if (!patch.is_corner() || patch.slopes.weakest() < patch.count) return;
    const int slot = births.free_slots[index];
    view.slots[slot].anchor.take(team, now, point);
    team.share(1, [&](int /*only*/) { view.put(slot, 0, Pose::shift(point), {0, 0}); });
  });
}

template <class Executor>
void end_all(Executor& executor, TrackView view) {
  executor.for_each({view.capacity, 1},
                    [=] FOURCORNER_DEVICE(int slot, int /*y*/) { view.end(slot); });
}

template <class Executor>
void load_grey(Executor& executor, Plane<std::uint8_t> grey, Level level) {
  draw_levels(executor, level, 1, 1, [=] FOURCORNER_DEVICE(int, int x, int y) {
    return static_cast<float>(grey.row(y)[x]);
  });
}

template <class Executor>
class Tracker {
 public:
  void track(Executor& executor, ImageAllocator& allocator, const FeatureOptions& features,
             const TrackedFrame& frame, TrackMemory& memory, TrackRecord* records) {
    const Extent size = frame.grey.size;
    const int levels = count_levels(size);
    const cv::Mat pixels =
        allocator.allocate({static_cast<int>(Pyramid::length(size, levels)), 1}, CV_32F);
    const Pyramid now(reinterpret_cast<float*>(pixels.data), size, levels);
    load_grey(executor, frame.grey, now.levels[0]);
    shrink_levels(executor, now);

    const int capacity = track_capacity(features, size);
    const cv::Size frame_size(size.width, size.height);
    const bool goes_on = memory.size == frame_size && memory.slots.rows == capacity;
    if (!goes_on) memory.slots = allocator.allocate({sizeof(TrackSlot), capacity}, CV_8U);
    const int side = track_cell_side(features);
    const Extent cells{algo::ceil_div(size.width, side), algo::ceil_div(size.height, side)};
    cells_.reserve(cells.area());
    const TrackView view{reinterpret_cast<TrackSlot*>(memory.slots.data),
                         records,
                         capacity,
                         {cells_.data(), cells},
                         side,
                         frame.mask};
    filter::fill(executor, view.cells, Cell{});
    if (goes_on) {
      const Pyramid before(reinterpret_cast<float*>(memory.pyramid.data), size, levels);
      follow_tracks(executor, before, now, view);
    } else {
      end_all(executor, view);
    }

    lists_.reserve(std::size_t{2} + capacity + frame.corners.max_count);
    const Births births{lists_.data() + 2, lists_.data() + 2 + capacity, lists_.data()};
    list_births(executor, view, frame.corners, 4 * features.grid.per_cell, births);
    start_tracks(executor, now.levels[0], view, frame.corners, births);
    memory.pyramid = pixels;
    memory.size = frame_size;
  }

 private:
  /// Five levels follow a jump of about 100 pixels.
  static int count_levels(Extent size) {
    int count = 1;
    while (count < 5 && algo::lesser(size.width, size.height) >> count >= 12) ++count;
    return count;
  }

  Buffer<Executor, Cell> cells_;
  Buffer<Executor, int> lists_;
};

}  // namespace fourcorner::motion
