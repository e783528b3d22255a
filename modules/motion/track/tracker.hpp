#pragma once

#include <cstring>

#include "filter/pixel_ops.hpp"
#include "motion/track/births.hpp"
#include "motion/track/follow.hpp"

namespace fourcorner::motion {

/// Is close to 40 times the logarithm, and unlike that it vectorises.
FOURCORNER_HD float log_level(float value) {
  std::int32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  const float fraction = static_cast<float>(bits & 0x7FFFFF) * 0x1p-23F;
  const float bend = fraction * (1 - fraction) * (0.4229F - 0.1564F * fraction);
  return 27.7F * (static_cast<float>((bits >> 23) - 130) + fraction + bend);
}

/// Smooths the noise, and takes the logarithm. A change of exposure then only adds to a patch, and
/// a shadow has as much contrast as the sunlight beside it.
template <class Executor>
void load_grey(Executor& executor, Plane<std::uint8_t> grey, Level level) {
  draw_rows(
      executor, level, 1, 4, [=] FOURCORNER_DEVICE(int, int y, int begin, int end, float* out) {
        const int last = grey.size.width - 1;
        const std::uint8_t* const above = grey.row(algo::greater(y - 1, 0));
        const std::uint8_t* const own = grey.row(y);
        const std::uint8_t* const below = grey.row(algo::lesser(y + 1, grey.size.height - 1));
        const auto value = [&](int left, int x, int right) FOURCORNER_INLINE {
          const auto column = [&](int i)
                                  FOURCORNER_INLINE { return above[i] + 2 * own[i] + below[i]; };
          // The offset keeps the noise of the darkest levels from growing without bound.
          return log_level(static_cast<float>(column(left) + 2 * column(x) + column(right)) / 16 +
                           8);
        };
        const int inner_end = algo::lesser(end, last);
        FOURCORNER_INDEPENDENT
        for (int x = algo::greater(begin, 1); x < inner_end; ++x) out[x] = value(x - 1, x, x + 1);
        if (begin == 0 && end > 0) out[0] = value(0, 0, algo::lesser(1, last));
        if (begin <= last && end > last) out[last] = value(algo::greater(last - 1, 0), last, last);
      });
}

inline int count_levels(Extent size, int most) {
  int count = 1;
  while (count < most && algo::lesser(size.width, size.height) >> count >= 12) ++count;
  return count;
}

/// Up to so many of a program's requests travel with one launch, so that nothing waits for a copy.
template <class T>
struct Few {
  static constexpr int most = 128;
  T items[most];
};

template <class Executor, class T, class Use>
void for_each_given(Executor& executor, const std::vector<T>& given, Use use) {
  for (int first = 0; first < std::ssize(given); first += Few<T>::most) {
    const int count = std::min(Few<T>::most, static_cast<int>(given.size()) - first);
    Few<T> few{};
    std::copy_n(given.begin() + first, count, few.items);
    executor.for_each({count, 1},
                      [=] FOURCORNER_DEVICE(int i, int /*y*/) { use(first + i, few.items[i]); });
  }
}

struct EndTrack {
  TrackSlot* slots;
  int capacity;

  FOURCORNER_HD void operator()(int /*index*/, std::int64_t place) const {
    const int slot = slot_of(place);
    if (slot < capacity && place_of(slot, slots[slot].serial) == place) slots[slot].age = -1;
  }
};

struct KeepPoint {
  Spot* points;

  FOURCORNER_HD void operator()(int index, Spot point) const { points[index] = point; }
};

/// Keeps as many of the earlier slots as there is room for.
template <class Executor>
void move_slots(Executor& executor, const TrackSlot* from, int kept, TrackView view) {
  executor.for_each({view.capacity, 1}, [=] FOURCORNER_DEVICE(int slot, int /*y*/) {
    if (slot < kept) return void(view.slots[slot] = from[slot]);
    view.slots[slot].serial = 0;
    view.end(slot);
  });
}

template <class Executor>
void clear_counts(Executor& executor, TrackView view) {
  const auto cells = static_cast<int>(view.cells.size.area());
  const auto squares = static_cast<int>(view.steps.size.area());
  constexpr int row = 256;
  executor.for_each({row, algo::ceil_div(algo::greater(cells, squares), row)},
                    [=] FOURCORNER_DEVICE(int x, int y) {
                      const int i = y * row + x;
                      if (i < cells) view.cells.data[i] = {};
                      if (i < squares) view.steps.data[i] = {};
                      if (i == 0) *view.census = {};
                    });
}

template <class Executor>
class Tracker {
 public:
  void track(Executor& executor, ImageAllocator& allocator, const FeatureOptions& features,
             const TrackedFrame& frame, const TrackRequests& requests, TrackMemory& memory,
             TrackRecord* records) {
    const Extent size = frame.grey.size;
    const int levels = count_levels(size, features.tracker.levels);
    const Pyramid now(reinterpret_cast<float*>(frame.pyramid.data), size, levels);

    const int capacity = track_capacity(features, size);
    const bool goes_on = memory.size == cv::Size(size.width, size.height);
    const cv::Mat earlier = memory.slots;
    if (!goes_on || earlier.rows != capacity)
      memory.slots = allocator.allocate({sizeof(TrackSlot), capacity}, CV_8U);
    const TrackView view = view_of(features, frame, memory, records);
    if (memory.slots.data != earlier.data)
      move_slots(executor, reinterpret_cast<TrackSlot*>(earlier.data), goes_on ? earlier.rows : 0,
                 view);
    clear_counts(executor, view);
    if (goes_on) {
      for_each_given(executor, requests.end, EndTrack{view.slots, capacity});
      const Pyramid before(reinterpret_cast<float*>(memory.pyramid.data), size, memory.levels);
      Pursuit pursuit{before,
                      now,
                      std::min(levels, memory.levels) - 1,
                      static_cast<float>(features.tracker.patch) / patch_side,
                      requests.prediction.has_value(),
                      {}};
      if (requests.prediction)
        std::copy_n(cv::Matx33f(*requests.prediction).val, 9, pursuit.homography);
      const auto pass = pursuit.is_shaped() ? follow_tracks<ShapedWindow, Executor>
                                            : follow_tracks<Window, Executor>;
      for (const bool is_second : {false, true}) pass(executor, pursuit, view, is_second);
    }
    start(executor, features, frame, requests, now, view);
    std::tie(memory.pyramid, memory.size, memory.levels) =
        std::tuple(frame.pyramid, cv::Size(size.width, size.height), levels);
  }

 private:
  TrackView view_of(const FeatureOptions& features, const TrackedFrame& frame,
                    const TrackMemory& memory, TrackRecord* records) {
    const auto squares = [&](int side) {
      return Extent{algo::ceil_div(frame.grey.size.width, side),
                    algo::ceil_div(frame.grey.size.height, side)};
    };
    const int side = track_cell_side(features);
    cells_.reserve(squares(side).area());
    steps_.reserve(squares(Steps::side).area());
    return {reinterpret_cast<TrackSlot*>(memory.slots.data),
            records,
            memory.slots.rows,
            {cells_.data(), squares(side)},
            side,
            {steps_.data(), squares(Steps::side)},
            census_.data(),
            frame.mask};
  }

  void start(Executor& executor, const FeatureOptions& features, const TrackedFrame& frame,
             const TrackRequests& requests, const Pyramid& now, const TrackView& view) {
    std::vector<Spot> given;
    for (const cv::Point2f& each : requests.start) {
      if (is_within({each.x, each.y}, frame.grey.size, 0)) given.push_back({each.x, each.y});
    }
    given_.reserve(given.size());
    for_each_given(executor, given, KeepPoint{given_.data()});
    const CornerList corners = features.tracker.starts ? frame.corners : CornerList{};
    lists_.reserve(std::size_t{2} + view.capacity + corners.max_count);
    const Births births{lists_.data() + 2, lists_.data() + 2 + view.capacity, lists_.data(),
                        given_.data(), static_cast<int>(given.size())};
    // A program's own points may lie as close as it likes.
    list_births(executor, view, corners,
                features.tracker.starts ? 4 * features.grid.per_cell : INT_MAX, births);
    start_tracks(executor, now, view, corners, births);
  }

  Buffer<Executor, Cell> cells_;
  Buffer<Executor, Steps> steps_;
  Buffer<Executor, Census> census_{1};
  Buffer<Executor, Spot> given_;
  Buffer<Executor, int> lists_;
};

}  // namespace fourcorner::motion
