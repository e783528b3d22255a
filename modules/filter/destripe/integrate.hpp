#pragma once

// Works out the lines' own offsets from the steps between neighbouring lines.

#include "filter/pixel_ops.hpp"

namespace fourcorner::filter::destripe {

/// The step from one line to the next. Its weight is the stripes' variance over that of its error.
struct Link {
  float step;
  float weight;
};

/// What the lines on one side say of a line's offset, and how firmly.
struct Belief {
  float value = 0;
  float weight = 0;

  FOURCORNER_HD Belief across(float step, float firmness) const {
    const float own = weight + 1;
    return {value * algo::quotient(weight, own) + step,
            algo::quotient(own * firmness, own + firmness)};
  }
};

/// In each row, minimises the sum of weight (next offset - offset - step)^2 + offset^2. Each run of
/// lines eliminates towards itself from `reach` times `*strength` lines away on both sides, so all
/// work at once.
template <class Executor>
void integrate(Executor& executor, Grid<Link> links, int reach, const float* strength,
               Grid<float> offsets) {
  constexpr int run = 16;
  const int lines = offsets.size.width;
  // Each thread reads far from the next, so narrow rows of them spread that over more of a GPU.
  constexpr int threads = 8;
  const int runs = algo::ceil_div(lines, run);
  const auto solve = [=] FOURCORNER_DEVICE(int lane, int group) {
    const int first = (group * threads + lane) % runs * run;
    const int row = (group * threads + lane) / runs;
    if (row >= offsets.size.height) return;
    const int last = algo::lesser(first + run, lines) - 1;
    const Link* const link = links.row(row);
    const auto far = static_cast<int>(static_cast<float>(reach) * *strength);
    Belief left;
    Belief right;
    // Both sides go at once, and load several links ahead, since a GPU's thread mostly waits.
    constexpr int batch = 8;
    for (int distance = algo::round_up(far, batch); distance > 0; distance -= batch) {
      Link before[batch];
      Link after[batch];
      FOURCORNER_UNROLL
      for (int i = 0; i < batch; ++i) {
        before[i] = first - distance + i >= 0 ? link[first - distance + i] : Link{};
        after[i] = last + distance - i < lines ? link[last + distance - i - 1] : Link{};
      }
      FOURCORNER_UNROLL
      for (int i = 0; i < batch; ++i) {
        left = left.across(before[i].step, before[i].weight);
        right = right.across(-after[i].step, after[i].weight);
      }
    }
    Link own[run];
    Belief from_left[run];
    FOURCORNER_UNROLL
    for (int i = 0; i < run; ++i) {
      own[i] = link[algo::lesser(first + i, last)];
      from_left[i] = left;
      left = left.across(own[i].step, own[i].weight);
    }
    FOURCORNER_UNROLL
    for (int i = run - 1; i >= 0; --i) {
      if (first + i > last) continue;
      if (first + i < last) right = right.across(-own[i].step, own[i].weight);
      offsets(first + i, row) =
          algo::quotient(from_left[i].value * from_left[i].weight + right.value * right.weight,
                         1 + from_left[i].weight + right.weight);
    }
  };
  executor.for_each({threads, algo::ceil_div(runs * offsets.size.height, threads)}, 8 * reach,
                    solve);
}

/// Slow changes across the lines are the picture's own, so they are taken out of the offsets.
template <class Executor>
void keep_fine(Executor& executor, Grid<float> offsets, float widest, const float* strength,
               Grid<float> fine) {
  executor.for_each(
      offsets.size, static_cast<int>(20 * widest), [=] FOURCORNER_DEVICE(int line, int family) {
        const float sigma = widest * *strength;
        const int reach = static_cast<int>(3 * sigma);
        float total_weight = 0;
        float total = 0;
        for (int other = algo::greater(line - reach, 0);
             other <= line + reach && other < offsets.size.width; ++other) {
          const float weight =
              std::exp(-0.5F * algo::square(static_cast<float>(other - line) / sigma));
          total_weight += weight;
          total += weight * offsets(other, family);
        }
        fine(line, family) = offsets(line, family) - total / total_weight;
      });
}

}  // namespace fourcorner::filter::destripe
