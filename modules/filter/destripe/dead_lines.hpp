#pragma once

// Dead lines: up to three neighbouring columns that are stuck, or that jump away from the picture
// on both sides along nearly their whole length (Vo, Atwood and Drakopoulos 2018). A ruled line
// does that too. But it stops at the margins, lies on blank paper, or has soft edges.

#include "filter/destripe/graph_paper.hpp"
#include "filter/destripe/slant.hpp"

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

struct Mended {
  float squares = 0;
  int lines = 0;
  float confidence = 0;  ///< It is the highest of any line, also of one that is left.

  FOURCORNER_HD Mended operator+(const Mended& b) const {
    return {squares + b.squares, lines + b.lines, algo::greater(confidence, b.confidence)};
  }
};

/// Finds bare paper beside a line. That is the highest level there, which a drawing comes back to
/// between its strokes all along the line. A scene does not, and few photons do so only briefly.
struct Paper {
  float level = -INFINITY;
  float rows = 0;
  float parts = 0;
  int last_part = -1;

  FOURCORNER_HD void add(float value, bool is_even, int part) {
    if (value > level) *this = {value};
    if (!is_even || value != level) return;
    ++rows;
    parts += part != last_part ? 1 : 0;
    last_part = part;
  }
  FOURCORNER_HD float confidence(float all_rows) const {
    return algo::ramp(parts / line_parts, 0.6F, 0.9F) * algo::ramp(rows / all_rows, 0.05F, 0.1F);
  }
};

/// Sums along a column that may be dead.
struct Suspect {
  float count = 0;
  float error = 0;  ///< It lies so far from what its neighbours would give it.
  float squared_error = 0;
  float distance = 0;
  float own = 0;
  float squared_own = 0;
  /// Its neighbours lean towards it by this, or away, as beside a line that a lens saw.
  float halo = 0;
  float varying = 0;      ///< In so many rows, both neighbours change along it.
  float unlike = 0;       ///< In so many rows, it is stuck or lies clear of both neighbours.
  float at_ends[2] = {};  ///< This counts the same in its first and its last sixteenth.
  Paper light;
  Paper dark;

  FOURCORNER_HD float confidence(int rows) const {
    const float ends = algo::lesser(at_ends[0], at_ends[1]) * line_parts / static_cast<float>(rows);
    const float drawn = algo::greater(light.confidence(count), dark.confidence(count));
    return algo::ramp(varying / count, 0.2F, 0.6F) * algo::ramp(unlike / count, 0.6F, 0.9F) *
           algo::ramp(ends, 0.6F, 0.95F) * (1 - drawn) *
           (1 - algo::ramp(std::abs(halo) / distance, 0.01F, 0.06F));
  }
};

FOURCORNER_HD Suspect examine(const WithBlanks& whole, const Mend& mend, int x, bool is_stuck) {
  const Extent size = whole.image.size;
  const int outer_left = algo::greater(mend.left - 1, 0);
  const int outer_right = algo::lesser(mend.right + 1, size.width - 1);
  Suspect sums;
  for (int y = 0; y < size.height; ++y) {
    const int other = y >= 3 ? y - 3 : y + 3;
    const float own = whole(x, y);
    const float left = whole(mend.left, y);
    const float right = whole(mend.right, y);
    const float error = own - mend.between(whole, x, y);
    const float lean = left + right - whole(outer_left, y) - whole(outer_right, y);
    // Where a stuck line happens to match the picture, it is dead all the same.
    const bool is_unlike = is_stuck || !(std::abs(error) <= std::abs(left - right));
    if (y * line_parts < size.height) sums.at_ends[0] += is_unlike ? 1 : 0;
    if ((size.height - 1 - y) * line_parts < size.height) sums.at_ends[1] += is_unlike ? 1 : 0;
    if (std::isnan(error + lean)) continue;
    ++sums.count;
    sums.error += error;
    sums.squared_error += error * error;
    sums.distance += std::abs(error);
    sums.own += own;
    sums.squared_own += own * own;
    sums.halo += error > 0 ? lean / 2 : -lean / 2;
    sums.varying += left != whole(mend.left, other) && right != whole(mend.right, other) ? 1 : 0;
    sums.unlike += is_unlike ? 1 : 0;
    const bool is_even =
        y > 0 && left == whole(mend.left, y - 1) && right == whole(mend.right, y - 1);
    sums.light.add(left + right, is_even, y * line_parts / size.height);
    sums.dark.add(-left - right, is_even, y * line_parts / size.height);
  }
  return sums;
}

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

/// Whether the columns between `left` and `right` hardly change along their length.
FOURCORNER_HD bool encloses_stuck_run(const ColumnState* columns, int left, int right) {
  bool are_stuck = true;
  for (int x = left + 1; x < right; ++x) {
    are_stuck = are_stuck && 20 * columns[x].along < columns[left].along &&
                20 * columns[x].along < columns[right].along;
  }
  return are_stuck;
}

FOURCORNER_HD bool encloses_dead_run(const ColumnState* columns, int left, int right) {
  return encloses_stuck_run(columns, left, right) ||
         (columns[left].jumps && columns[right - 1].jumps);
}

template <class Executor>
void plan_mends(Executor& executor, WithBlanks whole, const ColumnState* columns,
                const Trust* trust, float least_confidence, Mend* mends, Mended* change) {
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
        mends[x] = {0, 0, NAN};
        if (mend.right == 0) return Mended{};
        const bool is_stuck = encloses_stuck_run(columns, mend.left, mend.right);
        const Suspect line = examine(whole, mend, x, is_stuck);
        if (line.distance == 0) return Mended{};
        const float confidence = line.confidence(image.size.height) * (is_stuck ? 1 : trust->share);
        if (confidence < least_confidence) return Mended{0, 0, confidence};
        const float error = line.error / line.count;
        const float variance = line.squared_error / line.count - error * error;
        // On a smooth picture, a stuck line also stays near its neighbours. But it varies less.
        if (variance < algo::square(1.5F * columns[x].typical_step) &&
            variance < line.squared_own / line.count - algo::square(line.own / line.count))
          mend.offset = error;
        mends[x] = mend;
        return Mended{line.squared_error, 1, confidence};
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

  void mend(Executor& executor, WithBlanks whole, const Trust* trust, float least_confidence,
            Grid<float> scratch) {
    const Grid<float> image = whole.image;
    const Extent size{image.size.width, line_parts};
    const Grid<PartSteps> parts{parts_.data(), size};
    measure_parts(executor, image, parts);
    find_typical_steps(executor, parts, {typical_.data(), size});
    judge_columns(executor, parts, {typical_.data(), size}, columns_.data());
    plan_mends(executor, whole, columns_.data(), trust, least_confidence, mends_.data(),
               change_.data());
    executor.unless_zero(&change_.data()->lines,
                         [&] { mend_columns(executor, whole, mends_.data(), scratch); });
  }

  const Mended* change() const { return change_.data(); }

 private:
  Extent longest_;
  Buffer<Executor, PartSteps> parts_{longest_.area()};
  Buffer<Executor, float> typical_{longest_.area()};
  Buffer<Executor, ColumnState> columns_{static_cast<std::size_t>(longest_.width)};
  Buffer<Executor, Mend> mends_{static_cast<std::size_t>(longest_.width)};
  Buffer<Executor, Mended> change_{1};
};

}  // namespace fourcorner::filter::destripe
