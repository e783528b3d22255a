#pragma once

// Moves the frames around one onto it, and decides spot by spot how far each shows the same thing.

#include <vector>

#include "filter/denoise/decide.hpp"

namespace fourcorner::filter::denoise {

/// The other frames of one colour, once moved. There may be none.
struct Moved {
  int count = 0;
  const float* frames = nullptr;
  const float* trust = nullptr;  ///< For each of their spots, from 0 to 1.
  const Flicker* flicker = nullptr;
};

/// The mean of the nine values around one, with most weight in the middle. `value` takes a place
/// from `first` to `last`.
template <class Value>
FOURCORNER_HD float smoothed(int x, int y, int first, Extent last, Value value) {
  const int left = algo::greater(x - 1, first);
  const int right = algo::lesser(x + 1, last.width);
  const auto row = [&](int at) { return value(left, at) + 2 * value(x, at) + value(right, at); };
  return (row(algo::greater(y - 1, first)) + 2 * row(y) + row(algo::lesser(y + 1, last.height))) /
         16;
}

template <class Executor>
void halve(Executor& executor, Canvas from, float* fine, Canvas to, float* coarse, int count) {
  paint(executor, to, coarse, count, [=] FOURCORNER_DEVICE(int index, int x, int y) {
    const float* const at = &from.plane(fine, index)(2 * x + cell_side, 2 * y + cell_side);
    return (at[0] + at[1] + at[from.size.width] + at[from.size.width + 1]) * 0.25F;
  });
}

/// `misfit` is 1 where two frames differ by just their noise. Where they differ by far less, they
/// share it, as a repeated frame or a codec's still part does, and a mean gains nothing.
FOURCORNER_HD float trust_for(float misfit) {
  return algo::ramp(misfit, 0.1F, 0.5F) * (1 - algo::ramp(misfit, 1.3F, 2.5F));
}

/// Later colours may only lower what the brightness has set.
template <class Executor>
void judge_spots(Executor& executor, const WarpTiles& job, Grid<float> levels,
                 const Flicker* flicker, bool is_first, Grid<float> errors, Grid<float> trust) {
  // The tiles leave out half a cell all round.
  constexpr int rim = cell_side / 2 / spot_side;
  const Extent spots = job.canvas.spots;
  const Grid<float> columns{job.errors, job.canvas.size};
  executor.for_each({spots.width - 2 * rim, errors.size.height}, 4,
                    [=] FOURCORNER_DEVICE(int x, int y) {
                      const float* const at = &columns((x + rim) * spot_side, y);
                      errors(x + rim, y) = (at[0] + at[1]) + (at[2] + at[3]);
                    });
  executor.for_each(trust.size, 9, [=] FOURCORNER_DEVICE(int x, int place) {
    const int y = place % spots.height;
    const Extent last{spots.width - 1 - rim, spots.height - 1 - rim};
    float own = 0;
    if (x >= rim && x <= last.width && y >= rim && y <= last.height) {
      const float error =
          smoothed(x, y, rim, last, [&](int i, int j) { return errors(i, place - y + j); });
      own = trust_for(
          algo::quotient(error, 2 * spot_side * spot_side * flicker->variance * levels(x, y)));
    }
    trust(x, place) = is_first ? own : algo::lesser(own, trust(x, place));
  });
}

template <class Executor>
class Neighbours {
 public:
  explicit Neighbours(Canvas canvas) {
    scales_.emplace_back(canvas);
    while (algo::lesser(canvas.picture.width, canvas.picture.height) >= 2 * cell_side + 8) {
      canvas = canvas.reduced(2);
      scales_.emplace_back(canvas);
    }
  }

  /// Returns the canvases for one colour of so many frames. Each colour uses them in turn.
  float* make_room(Executor& executor, int count) {
    const Canvas& canvas = scales_.front().canvas;
    count_ = count;
    if (count > room_) {
      for (Scale& each : scales_) {
        // The coarser scales have the frame itself last.
        each.frames.reserve(each.canvas.size.area() *
                            (&each == scales_.data() ? count : count + 1));
        each.shifts.reserve(each.cells().area() * count);
      }
      warped_.reserve(canvas.size.area() * count);
      column_errors_.reserve(canvas.size.area() / spot_side * count);
      errors_.reserve(canvas.spots.area() * count);
      trust_.reserve(canvas.spots.area() * count);
      room_ = count;
      // Their rims are never written, but are read.
      fill(executor, Grid<float>{warped_.data(), {canvas.size.width, canvas.size.height * count}},
           0.F);
      fill(executor,
           Grid<float>{column_errors_.data(), {canvas.size.width, canvas.spots.height * count}},
           0.F);
    }
    return scales_.front().frames.data();
  }

  /// The first colour is the brightness, whose motion the others take.
  WarpTiles move_onto(Executor& executor, float* own, bool is_first) {
    if (is_first) follow(executor, own);
    const Scale& finest = scales_.front();
    const WarpTiles job{
        finest.canvas,        own, finest.frames.data(), count_, finest.grid(), warped_.data(),
        column_errors_.data()};
    executor.in_lanes(job);
    return job;
  }

  Moved judge(Executor& executor, const WarpTiles& job, bool is_first, Grid<float> levels,
              const Measured* measured, const Noise* noise) {
    Flicker* const flicker = flicker_.data();
    executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
      *flicker = Flicker::of(measured->flicker, *noise);
    });
    const Extent all{levels.size.width, levels.size.height * count_};
    judge_spots(executor, job, levels, flicker, is_first, {errors_.data(), all},
                {trust_.data(), all});
    return {count_, warped_.data(), trust_.data(), flicker};
  }

 private:
  struct Scale {
    explicit Scale(Canvas given) : canvas(given) {}
    Extent cells() const { return {canvas.cells.width - 2, canvas.cells.height - 2}; }
    Grid<Shift> grid() const { return {shifts.data(), cells()}; }

    Canvas canvas;
    Buffer<Executor, float> frames;
    Buffer<Executor, Shift> shifts;
  };

  void follow(Executor& executor, float* own) {
    const auto own_at = [&](std::size_t i) {
      return i == 0 ? own : scales_[i].canvas.plane(scales_[i].frames.data(), count_).data;
    };
    for (std::size_t i = 1; i < scales_.size(); ++i) {
      const Scale& fine = scales_[i - 1];
      const Scale& coarse = scales_[i];
      if (i == 1) halve(executor, fine.canvas, own, coarse.canvas, own_at(1), 1);
      halve(executor, fine.canvas, fine.frames.data(), coarse.canvas, coarse.frames.data(),
            i == 1 ? count_ : count_ + 1);
    }
    Grid<Shift> coarser;
    for (std::size_t i = scales_.size(); i-- > 0;) {
      const Scale& scale = scales_[i];
      executor.in_lanes(
          MatchCells{scale.canvas, own_at(i), scale.frames.data(), count_, coarser, scale.grid()});
      coarser = scale.grid();
    }
  }

  std::vector<Scale> scales_;
  int count_ = 0;
  int room_ = 0;
  Buffer<Executor, float> warped_;
  Buffer<Executor, float> column_errors_;
  Buffer<Executor, float> errors_;
  Buffer<Executor, float> trust_;
  Buffer<Executor, Flicker> flicker_{1};
};

}  // namespace fourcorner::filter::denoise
