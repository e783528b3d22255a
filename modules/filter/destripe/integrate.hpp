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
/// lines eliminates towards itself from `reach` lines away on both sides, so all work at once.
template <class Executor>
void integrate(Executor& executor, Grid<Link> links, int reach, Grid<float> offsets) {
  constexpr int run = 16;
  const int lines = offsets.size.width;
  const auto solve = [=] FOURCORNER_DEVICE(int index, int row) {
    const int first = index * run;
    const int last = algo::lesser(first + run, lines) - 1;
    const Link* const link = links.row(row);
    Belief left;
    Belief right;
    for (int line = algo::greater(first - reach, 0); line < first; ++line)
      left = left.across(link[line].step, link[line].weight);
    for (int line = algo::lesser(last + reach, lines - 1) - 1; line >= last; --line)
      right = right.across(-link[line].step, link[line].weight);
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
  executor.for_each({algo::ceil_div(lines, run), offsets.size.height}, 8 * reach, solve);
}

/// Slow changes across the lines are the picture's own, so they are taken out of the offsets.
template <class Executor>
void keep_fine(Executor& executor, Grid<float> offsets, float sigma, Grid<float> fine) {
  executor.for_each(
      offsets.size, static_cast<int>(20 * sigma), [=] FOURCORNER_DEVICE(int line, int family) {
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
