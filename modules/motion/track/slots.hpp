#pragma once

// What the steps of tracking share.

#include "algo/atomics.hpp"
#include "motion/records.hpp"
#include "motion/track/anchor.hpp"

namespace fourcorner::motion {

/// A place for one track at a time.
struct TrackSlot {
  int age;     ///< It is -1 while the slot is free.
  int serial;  ///< So many tracks have begun here.
  Pose pose;
  Spot velocity;  ///< This is its last step, less what was predicted of that.
  float score;    ///< It is 0 until the track is found in this frame.
  Anchor anchor;

  FOURCORNER_HD Spot point() const { return {pose.x0, pose.y0}; }
};

struct Cell {
  int tracks;
  int youngest;  ///< This is the highest `youth_of` among the cell's tracks.
  int is_taken;  ///< A track just outside takes it too, as its corner may lie in here.
};

/// The steps of the tracks that were found from a square of the frame. Sums of whole numbers do not
/// depend on their order.
struct Steps {
  static constexpr int side = 48;

  int count;
  int x;
  int y;
};

/// How many tracks were looked for, and how many were found. The second of each counts only those
/// that had been found before.
struct Census {
  int sought[2];
  int found[2];

  /// Between unrelated pictures, a few patches find a look-alike. A new track may be mere noise.
  FOURCORNER_HD bool shows_cut() const {
    return 100 * found[0] < sought[0] || (sought[1] >= 20 && 10 * found[1] < sought[1]);
  }
};

struct TrackView {
  TrackSlot* slots;
  TrackRecord* records;
  int capacity;
  Grid<Cell> cells;
  int cell_side;
  Grid<Steps> steps;
  Census* census;
  Plane<std::uint8_t> mask;

  FOURCORNER_HD Cell& cell_at(Spot point) const {
    return cells(algo::clamp(static_cast<int>(point.x) / cell_side, 0, cells.size.width - 1),
                 algo::clamp(static_cast<int>(point.y) / cell_side, 0, cells.size.height - 1));
  }
  FOURCORNER_HD int youth_of(int slot) const {
    return algo::greater(2047 - slots[slot].age, 0) << 20 | slot;
  }
  FOURCORNER_HD bool is_masked(Spot point) const {
    return mask.data != nullptr &&
           mask(static_cast<int>(std::rint(point.x)), static_cast<int>(std::rint(point.y))) == 0;
  }
  FOURCORNER_HD void end(int slot) const { slots[slot].age = records[slot].age = -1; }
  FOURCORNER_HD void publish(int index) const {
    const TrackSlot& slot = slots[index];
    records[index] = {slot.pose.x0, slot.pose.y0, slot.age, slot.serial, slot.score};
  }

  FOURCORNER_HD void add_step(Spot from, Spot step) const {
    Steps& own =
        steps(static_cast<int>(from.x) / Steps::side, static_cast<int>(from.y) / Steps::side);
    algo::take_ticket(own.count);
    algo::add_to(own.x, static_cast<int>(std::rint(step.x)));
    algo::add_to(own.y, static_cast<int>(std::rint(step.y)));
  }

  /// Returns how the tracks around a point have moved. It is NaN if there are none.
  FOURCORNER_HD Spot step_near(Spot point) const {
    Spot sum{0, 0};
    float weights = 0;
    FOURCORNER_UNROLL
    for (int i = 0; i < 25; ++i) {
      const int x = static_cast<int>(point.x) / Steps::side + i % 5 - 2;
      const int y = static_cast<int>(point.y) / Steps::side + i / 5 - 2;
      if (x < 0 || y < 0 || x >= steps.size.width || y >= steps.size.height) continue;
      const Steps own = steps(x, y);
      const Spot apart = point * (1.F / Steps::side) -
                         Spot{static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F};
      const float weight = 1 / algo::square(apart.dot(apart) + 0.25F);
      sum = sum + Spot{static_cast<float>(own.x), static_cast<float>(own.y)} * weight;
      weights += static_cast<float>(own.count) * weight;
    }
    return sum * (1 / weights);
  }
};

}  // namespace fourcorner::motion
