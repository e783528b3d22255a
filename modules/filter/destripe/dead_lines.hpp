#pragma once

// Dead lines: up to three neighbouring columns that are stuck, or that jump away from the picture
// on both sides along nearly their whole length (Vo, Atwood and Drakopoulos 2018).

#include "filter/destripe/slant.hpp"
#include "filter/robust_range.hpp"

namespace fourcorner::filter::destripe {

inline constexpr int line_parts = 16;
inline constexpr int max_dead_run = 3;

/// The mean sizes of the steps in one part of a column.
struct PartSteps {
  float across;  ///< These steps go to the next column; negative if the part has no data.
  float along;
};

struct ColumnState {
  bool jumps;  ///< It is set if the picture jumps from here to the next column.
  float typical_step;
  float along;
};

/// The image with its blank parts, which it holds as NaN: a dead line is to be mended there too.
struct WithBlanks {
  Grid<float> image;
  bool transposed;
  Channel input;
  Holes holes;
  const UnitScale* scale;

  FOURCORNER_HD float operator()(int x, int y) const {
    const int column = transposed ? y : x;
    const int row = transposed ? x : y;
    if (!std::isnan(image(x, y)) || holes.at(column, row)) return image(x, y);
    return scale->map(load(input, column, row));
  }
};

/// How to mend a column from the sound ones at `left` and `right`.
struct Mend {
  int left;
  int right;     ///< It is 0 for a sound column.
  float offset;  ///< A column that still follows the picture loses this; otherwise it is NaN.

  FOURCORNER_HD float between(const WithBlanks& image, int x, int y) const {
    return algo::mix(image(left, y), image(right, y),
                     static_cast<float>(x - left) / static_cast<float>(right - left));
  }
};

struct Change {
  float squares = 0;
  int lines = 0;

  FOURCORNER_HD Change operator+(const Change& b) const {
    return {squares + b.squares, lines + b.lines};
  }
};

template <class Executor>
void measure_parts(Executor& executor, Grid<float> image, Grid<PartSteps> parts) {
  const int rows = algo::ceil_div(image.size.height, line_parts);
  executor.for_each(parts.size, rows, [=] FOURCORNER_DEVICE(int x, int part) {
    const int next = algo::lesser(x + 1, image.size.width - 1);
    float across = 0;
    float along = 0;
    float count = 0;
    for (int y = part * rows; y < algo::lesser((part + 1) * rows, image.size.height - 1); ++y) {
      const float right = std::abs(image(next, y) - image(x, y));
      const float down = std::abs(image(x, y + 1) - image(x, y));
      if (std::isnan(right + down)) continue;
      across += right;
      along += down;
      ++count;
    }
    parts(x, part) = count > 0 ? PartSteps{across / count, along / count} : PartSteps{-1, 0};
  });
}

/// The step that seven in ten of the columns nearby stay within.
template <class Executor>
void find_typical_steps(Executor& executor, Grid<PartSteps> parts, Grid<float> typical) {
  executor.for_each(parts.size, 100, [=] FOURCORNER_DEVICE(int x, int part) {
    constexpr int count = 17;
    float steps[count];
    int valid = 0;
    FOURCORNER_UNROLL
    for (int i = 0; i < count; ++i) {
      const int column = x + i - count / 2;
      const float step =
          column >= 0 && column + 1 < parts.size.width ? parts(column, part).across : -1;
      steps[i] = step < 0 ? FLT_MAX : step;
      valid += step < 0 ? 0 : 1;
    }
    float usual = FLT_MAX;
    for (const float step : steps) {
      int not_above = 0;
      for (const float other : steps) not_above += other <= step ? 1 : 0;
      if (10 * not_above > 7 * valid) usual = algo::lesser(usual, step);
    }
    typical(x, part) = usual;
  });
}

template <class Executor>
void judge_columns(Executor& executor, Grid<PartSteps> parts, Grid<float> typical,
                   ColumnState* columns) {
  executor.for_each({parts.size.width, 1}, [=] FOURCORNER_DEVICE(int x, int /*y*/) {
    ColumnState state{};
    int valid = 0;
    int jumps = 0;
    float across = 0;
    for (int part = 0; part < line_parts; ++part) {
      if (parts(x, part).across < 0 || typical(x, part) == FLT_MAX) continue;
      ++valid;
      jumps += parts(x, part).across > 2 * typical(x, part) + 0.002F ? 1 : 0;
      across += parts(x, part).across;
      state.typical_step += typical(x, part);
      state.along += parts(x, part).along;
    }
    const bool is_known = 2 * valid >= line_parts;
    columns[x] = {is_known && 4 * jumps >= 3 * valid && across > 4 * state.typical_step,
                  state.typical_step / algo::greater(valid, 1),
                  is_known ? state.along / static_cast<float>(valid) : NAN};
  });
}

/// Whether the columns between `left` and `right` are dead.
FOURCORNER_HD bool encloses_dead_run(const ColumnState* columns, int left, int right) {
  bool are_stuck = true;
  for (int x = left + 1; x < right; ++x) {
    are_stuck = are_stuck && 20 * columns[x].along < columns[left].along &&
                20 * columns[x].along < columns[right].along;
  }
  return are_stuck || (columns[left].jumps && columns[right - 1].jumps);
}

template <class Executor>
void plan_mends(Executor& executor, WithBlanks whole, const ColumnState* columns, Mend* mends,
                Change* change) {
  const Grid<float> image = whole.image;
  const int width = image.size.width;
  executor.reduce(
      {1, width},
      [=] FOURCORNER_DEVICE(int /*x*/, int x) {
        Mend mend{0, 0, NAN};
        for (int run = 1; run <= max_dead_run; ++run) {
          for (int left = algo::greater(x - run, 0); left < x && left + run + 1 < width; ++left) {
            if (encloses_dead_run(columns, left, left + run + 1))
              mend = {left, left + run + 1, NAN};
          }
        }
        mends[x] = mend;
        if (mend.right == 0) return Change{};
        Mean error;
        float squares = 0;
        Mean own;
        float own_squares = 0;
        for (int y = 0; y < image.size.height; ++y) {
          const float value = image(x, y) - mend.between(whole, x, y);
          if (std::isnan(value)) continue;
          error = error + Mean{value, 1};
          squares += value * value;
          own = own + Mean{image(x, y), 1};
          own_squares += algo::square(image(x, y));
        }
        const double variance = squares / error.weight - algo::square(error.value());
        // On a smooth picture, a stuck line also stays near its neighbours. But it varies less.
        if (variance < algo::square(1.5 * columns[x].typical_step) &&
            variance < own_squares / own.weight - algo::square(own.value()))
          mends[x].offset = static_cast<float>(error.value());
        return Change{squares, 1};
      },
      change);
}

/// Reads from the image and writes to `mended`, since dead columns may lie close together.
template <class Executor>
void mend_columns(Executor& executor, WithBlanks whole, const Mend* mends, Grid<float> mended) {
  const Grid<float> image = whole.image;
  executor.for_each(image.size, [=] FOURCORNER_DEVICE(int x, int y) {
    const Mend mend = mends[x];
    if (mend.right == 0) return;
    mended(x, y) = std::isnan(mend.offset) ? mend.between(whole, x, y) : image(x, y) - mend.offset;
  });
  executor.for_each(image.size, [=] FOURCORNER_DEVICE(int x, int y) {
    if (mends[x].right != 0 && !std::isnan(mended(x, y))) image(x, y) = mended(x, y);
  });
}

template <class Executor>
class DeadLines {
 public:
  explicit DeadLines(Extent size) : longest_{algo::greater(size.width, size.height), line_parts} {}

  void mend(Executor& executor, WithBlanks whole, Grid<float> scratch) {
    const Grid<float> image = whole.image;
    const Extent size{image.size.width, line_parts};
    const Grid<PartSteps> parts{parts_.data(), size};
    measure_parts(executor, image, parts);
    find_typical_steps(executor, parts, {typical_.data(), size});
    judge_columns(executor, parts, {typical_.data(), size}, columns_.data());
    plan_mends(executor, whole, columns_.data(), mends_.data(), change_.data());
    executor.unless_zero(&change_.data()->lines,
                         [&] { mend_columns(executor, whole, mends_.data(), scratch); });
  }

  const Change* change() const { return change_.data(); }

 private:
  Extent longest_;
  Buffer<Executor, PartSteps> parts_{longest_.area()};
  Buffer<Executor, float> typical_{longest_.area()};
  Buffer<Executor, ColumnState> columns_{static_cast<std::size_t>(longest_.width)};
  Buffer<Executor, Mend> mends_{static_cast<std::size_t>(longest_.width)};
  Buffer<Executor, Change> change_{1};
};

}  // namespace fourcorner::filter::destripe
