#pragma once

// Pyramidal Lucas-Kanade: where a patch of one frame lies in another.

#include "motion/pyramid.hpp"

namespace fourcorner::motion {

/// A patch that has fewer pixels inside the frame says too little.
inline constexpr float least_pixels = 48;
/// The variance of grey levels that rounding alone gives.
inline constexpr float flat_variance = 0.1F;

FOURCORNER_HD bool is_within(Spot at, Extent size, float inset) {
  return at.x >= inset && at.y >= inset && at.x <= static_cast<float>(size.width - 1) - inset &&
         at.y <= static_cast<float>(size.height - 1) - inset;
}

/// The patch around a point, which may lie between pixels, and up to 8 of them outside the level.
struct Window {
  FOURCORNER_HD Window(const Level& level, Spot middle) : stride(level.stride) {
    const float left = std::floor(middle.x - patch_reach);
    const float top = std::floor(middle.y - patch_reach);
    corner = level.at(static_cast<int>(left), static_cast<int>(top));
    share = {middle.x - patch_reach - left, middle.y - patch_reach - top};
  }

  template <class Team>
  FOURCORNER_HD auto load(Team team, int step, std::ptrdiff_t offset = 0) const {
    const float* const at = corner + offset;
    return team.load(at, stride, step) * ((1 - share.x) * (1 - share.y)) +
           team.load(at + 1, stride, step) * (share.x * (1 - share.y)) +
           (team.load(at + stride, stride, step) * ((1 - share.x) * share.y) +
            team.load(at + stride + 1, stride, step) * (share.x * share.y));
  }

  std::ptrdiff_t stride;
  const float* corner;
  Spot share;
};

/// A patch that is looked for. Its slopes have their means taken off, so that a change of
/// brightness does not move it.
template <class Team>
struct Sought {
  using Values = typename Team::Values;

  FOURCORNER_HD Sought(Team team, const Window& window) {
    Values counts{};
    Point<Values> sums{};
    SlopeSums<Values> products;
    for (int step = 0; step < Team::steps; ++step) {
      const Values dx = (window.load(team, step, 1) - window.load(team, step, -1)) * 0.5F;
      const Values dy =
          (window.load(team, step, window.stride) - window.load(team, step, -window.stride)) * 0.5F;
      const Values witness = dx + dy;
      values[step] = window.load(team, step) + witness * 0.F;
      const Point<Values> known{where_known(witness, dx), where_known(witness, dy)};
      across[step] = known.x;
      down[step] = known.y;
      counts += where_known(witness, Values{} + 1);
      sums = sums + known;
      products.add(known, known);
    }
    count = team.sum(counts);
    const Spot sum{team.sum(sums.x), team.sum(sums.y)};
    mean = sum * (1 / algo::greater(count, 1.F));
    slopes = products.about_means(team, sum, sum, count);
  }

  /// Along an edge, a track would slide.
  FOURCORNER_HD bool is_corner() const { return slopes.weakest() > 0.02F * slopes.trace(); }

  /// Moves `at` to where the patch fits, until a step is below `enough`. Fails outside the level.
  FOURCORNER_HD bool seek(Team team, const Level& level, float enough, Spot& at) const {
    const Tensor inverse = slopes.inverse(0.02F * count);
    Spot last{0, 0};
    for (int round = 0; round < 20; ++round) {
      if (!is_within(at, level.size, -6)) return false;
      const Window window(level, at);
      Values sums[3]{};
      for (int step = 0; step < Team::steps; ++step) {
        const Values difference = window.load(team, step) - values[step];
        const Values known = where_known(difference, difference);
        sums[0] += known;
        sums[1] += known * across[step];
        sums[2] += known * down[step];
      }
      Spot move = inverse(mean * team.sum(sums[0]) - Spot{team.sum(sums[1]), team.sum(sums[2])});
      // Fine detail is steeper than its slopes say, so the steps can swing.
      if (move.dot(last) < 0) move = move * 0.5F;
      at = at + move;
      last = move;
      if (move.dot(move) < enough * enough) break;
    }
    return is_within(at, level.size, -6);
  }

  FOURCORNER_HD float correlation(Team team, const Window& window) const {
    PairSums<Values> sums;
    for (int step = 0; step < Team::steps; ++step) {
      const Values there = window.load(team, step);
      sums.add(there + values[step], values[step], there);
    }
    const Likeness likeness = Likeness::of(team, sums);
    return likeness.count < least_pixels ? 0 : likeness.correlation(flat_variance);
  }

  Values values[Team::steps];
  Values across[Team::steps];
  Values down[Team::steps];
  float count;
  Spot mean;
  Tensor slopes;
};

struct Flow {
  Spot end;
  float correlation = 0;
};

/// Looks for the patch at `start`, from `guess` and level `top` on.
template <class Team>
FOURCORNER_HD Flow follow(Team team, const Pyramid& from, const Pyramid& to, Spot start, Spot guess,
                          int top) {
  const Spot half{0.5F, 0.5F};
  for (int index = algo::lesser(top, from.count - 1);; --index) {
    const auto side = static_cast<float>(1 << index);
    const Sought<Team> sought(team, Window(from.levels[index], (start + half) * (1 / side) - half));
    Spot at = (guess + half) * (1 / side) - half;
    const bool found = sought.count >= least_pixels &&
                       sought.seek(team, to.levels[index], index == 1 ? 0.15F : 0.03F, at);
    if (index == 0)
      return {at,
              found && sought.is_corner() ? sought.correlation(team, Window(to.levels[0], at)) : 0};
    if (found) guess = (at + half) * side - half;
  }
}

}  // namespace fourcorner::motion
