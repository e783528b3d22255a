#pragma once

#include "filter/operator.hpp"
#include "motion/patch.hpp"

namespace fourcorner::motion {

using algo::Extent;
using algo::Grid;
using algo::Plane;
using filter::Buffer;

/// Brightness, with NaN in its holes and in a margin all round. So no sum needs a test of bounds.
struct Level {
  static constexpr int margin = patch_side + 4;

  Level() = default;
  FOURCORNER_HD Level(float* memory, Extent image)
      : size(image), stride(padded().width), origin(memory + margin * (stride + 1)) {}

  FOURCORNER_HD Extent padded() const {
    return {algo::round_up(size.width + 2 * margin, 4), size.height + 2 * margin};
  }
  static std::size_t length(Extent image) {
    Level level;
    level.size = image;
    return level.padded().area();
  }
  FOURCORNER_HD float* at(int x, int y) const { return origin + y * stride + x; }
  FOURCORNER_HD bool has(int x, int y) const {
    return x >= 0 && y >= 0 && x < size.width && y < size.height;
  }
  /// Returns the level that is `count` further on, where several lie one below the other.
  FOURCORNER_HD Level next(int count) const {
    Level other = *this;
    other.origin += count * padded().area();
    return other;
  }

  Extent size{};
  std::ptrdiff_t stride = 0;
  float* origin = nullptr;
};

struct KeepHole {
  FOURCORNER_HD float operator()(int /*x*/, int /*y*/) const { return NAN; }
};

/// Sets `count` levels that lie one below the other, and their margins. `draw(index, y, begin, end,
/// row)` sets a part of a row.
template <class Executor, class Draw>
void draw_rows(Executor& executor, Level first, int count, int cost, Draw draw) {
  constexpr int run = Executor::pixels_in_turn;
  const Extent padded = first.padded();
  executor.for_each_run(
      {algo::ceil_div(padded.width, run), padded.height * count}, cost * run,
      [=] FOURCORNER_DEVICE(int piece, int row) {
        const int index = count > 1 ? row / padded.height : 0;
        const int y = row - index * padded.height - Level::margin;
        const int left = piece * run - Level::margin;
        float* const out = first.at(0, row - Level::margin);
        if (run == 1) {
          return first.has(left, y) ? draw(index, y, left, left + 1, out) : void(out[left] = NAN);
        }
        const int right = algo::lesser(left + run, padded.width - Level::margin);
        const int begin = algo::clamp(0, left, right);
        const int end = first.has(0, y) ? algo::clamp(first.size.width, begin, right) : begin;
        for (int x = left; x < begin; ++x) out[x] = NAN;
        draw(index, y, begin, end, out);
        for (int x = end; x < right; ++x) out[x] = NAN;
      });
}

/// Sets each pixel to `value(index, x, y)`. `mend(x, y)` replaces a NaN. It has a loop of its own,
/// so that the first can use vectors.
template <class Executor, class Value, class Mend = KeepHole>
void draw_levels(Executor& executor, Level first, int count, int cost, Value value,
                 Mend mend = {}) {
  draw_rows(executor, first, count, cost,
            [=] FOURCORNER_DEVICE(int index, int y, int begin, int end, float* out) {
              FOURCORNER_INDEPENDENT
              for (int x = begin; x < end; ++x) out[x] = value(index, x, y);
              for (int x = begin; !std::is_same_v<Mend, KeepHole> && x < end; ++x) {
                if (std::isnan(out[x])) out[x] = mend(x, y);
              }
            });
}

/// A symmetric mean of N x N pixels from a corner on. Those at the ends of a side weigh 1.
template <int N, int Inner = N - 1>
struct Blur {
  static FOURCORNER_HD float weight(int i) {
    return (i == 0 || i == N - 1 ? 1.F : Inner) / (2 + (N - 2) * Inner);
  }

  static FOURCORNER_HD float mean(const float* corner, std::ptrdiff_t stride) {
    float sum = 0;
    FOURCORNER_UNROLL
    for (int y = 0; y < N; ++y) {
      float row = 0;
      FOURCORNER_UNROLL
      for (int x = 0; x < N; ++x) row += weight(x) * corner[y * stride + x];
      sum += weight(y) * row;
    }
    return sum;
  }

  /// Drops the pixel opposite each hole too, since a lopsided mean would move the picture.
  static FOURCORNER_HD float mean_beside_holes(const float* corner, std::ptrdiff_t stride) {
    float sum = 0;
    float known = 0;
    for (int y = 0; y < N; ++y) {
      for (int x = 0; x < N; ++x) {
        const float value = corner[y * stride + x];
        if (std::isnan(value + corner[(N - 1 - y) * stride + N - 1 - x])) continue;
        sum += weight(x) * weight(y) * value;
        known += weight(x) * weight(y);
      }
    }
    return known > 0.4F ? sum / known : NAN;
  }
};

/// Each level has half the side of the one before, and starts at the same edge.
struct Pyramid {
  static constexpr int max_levels = 8;

  Pyramid(float* memory, Extent size, int level_count) : count(level_count) {
    for (int i = 0; i < count; ++i) {
      levels[i] = Level(memory, size_at(size, i));
      memory += levels[i].padded().area();
    }
  }

  static Extent size_at(Extent size, int level) {
    return {algo::greater(size.width >> level, 1), algo::greater(size.height >> level, 1)};
  }
  static std::size_t length(Extent size, int level_count) {
    std::size_t sum = 0;
    for (int i = 0; i < level_count; ++i) sum += Level::length(size_at(size, i));
    return sum;
  }

  int count;
  Level levels[max_levels];
};

/// Fills all levels from the first.
template <class Executor>
void shrink_levels(Executor& executor, const Pyramid& pyramid) {
  for (int i = 1; i < pyramid.count; ++i) {
    const Level from = pyramid.levels[i - 1];
    draw_levels(
        executor, pyramid.levels[i], 1, 4,
        [=] FOURCORNER_DEVICE(int, int x, int y) {
          return Blur<4>::mean(from.at(2 * x - 1, 2 * y - 1), from.stride);
        },
        [=] FOURCORNER_DEVICE(int x, int y) {
          return Blur<4>::mean_beside_holes(from.at(2 * x - 1, 2 * y - 1), from.stride);
        });
  }
}

}  // namespace fourcorner::motion
