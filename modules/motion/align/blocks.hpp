#pragma once

// What each patch of the reference says about the frame that was laid over it.

#include "motion/pyramid.hpp"

namespace fourcorner::motion {

/// Sums over a patch, about their means. `a` is the reference and `b` the frame. The slopes are the
/// mean of both's, which has half the noise.
struct Block {
  Likeness likeness;
  Spot slopes_a;  ///< It sums the slopes times the reference.
  Spot slopes_b;
  Tensor own;     ///< It sums the squared slopes. Noise swells that, and would shorten every step.
  Tensor shared;  ///< It sums the reference's slopes times the frame's, so noise cancels.
};

FOURCORNER_HD Extent blocks_of(Extent size) {
  return {algo::ceil_div(size.width, patch_side), algo::ceil_div(size.height, patch_side)};
}

template <class Team>
FOURCORNER_HD Block measure_block(Team team, const float* a, const float* b,
                                  std::ptrdiff_t stride) {
  using Values = typename Team::Values;
  PairSums<Values> pairs;
  Point<Values> of_a{};
  Point<Values> of_b{};
  Point<Values> times_a{};
  Point<Values> times_b{};
  SlopeSums<Values> own;
  SlopeSums<Values> shared;
  for (int step = 0; step < Team::steps; ++step) {
    const auto slope = [&](const float* at, std::ptrdiff_t by) FOURCORNER_INLINE {
      return (team.load(at + by, stride, step) - team.load(at - by, stride, step)) * (2.F / 3) -
             (team.load(at + 2 * by, stride, step) - team.load(at - 2 * by, stride, step)) *
                 (1.F / 12);
    };
    Values terms[]{team.load(a, stride, step),
                   team.load(b, stride, step),
                   slope(a, 1),
                   slope(a, stride),
                   slope(b, 1),
                   slope(b, stride)};
    const Values witness = (terms[0] + terms[1]) + (terms[2] + terms[3]) + (terms[4] + terms[5]);
    pairs.add(witness, terms[0], terms[1]);
    FOURCORNER_UNROLL
    for (Values& term : terms) term = where_known(witness, term);
    const Point<Values> in_a{terms[2], terms[3]};
    const Point<Values> in_b{terms[4], terms[5]};
    const Point<Values> slopes = (in_a + in_b) * (Values{} + 0.5F);
    of_a = of_a + in_a;
    of_b = of_b + in_b;
    times_a = times_a + slopes * terms[0];
    times_b = times_b + slopes * terms[1];
    own.add(slopes, slopes);
    shared.add(in_a, in_b);
  }
  const auto total = [&](const Point<Values>& sums) FOURCORNER_INLINE {
    return Spot{team.sum(sums.x), team.sum(sums.y)};
  };
  const Likeness likeness = Likeness::of(team, pairs);
  const Spot sum_a = total(of_a);
  const Spot sum_b = total(of_b);
  const Spot sum = (sum_a + sum_b) * 0.5F;
  return {likeness, total(times_a) - sum * likeness.mean_a, total(times_b) - sum * likeness.mean_b,
          own.about_means(team, sum, sum, likeness.count),
          shared.about_means(team, sum_a, sum_b, likeness.count)};
}

/// `laid` is the first of `count` levels.
template <class Executor>
void measure_blocks(Executor& executor, Level reference, Level laid, int count, Block* blocks) {
  using Team = typename Executor::Team;
  const Extent grid = blocks_of(reference.size);
  const int each = grid.width * grid.height;
  executor.for_each_patch(count * each, [=] FOURCORNER_DEVICE(int index, Team team) {
    const int x = index % each % grid.width * patch_side;
    const int y = index % each / grid.width * patch_side;
    const Block block =
        measure_block(team, reference.at(x, y), laid.next(index / each).at(x, y), laid.stride);
    team.share(1, [&](int /*only*/) { blocks[index] = block; });
  });
}

}  // namespace fourcorner::motion
