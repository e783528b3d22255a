#pragma once

// Pyramidal Lucas-Kanade: where a patch of one frame lies in another.

#include "motion/pyramid.hpp"

namespace fourcorner::motion {

/// A patch that has fewer pixels inside the frame says too little.
inline constexpr float least_pixels = 48;
/// A patch with less variance than this holds nothing but rounding.
inline constexpr float flat_variance = 0.01F;

/// Maps a patch's own coordinates, about its middle, to a frame's.
using Pose = BasicAffine<float>;

FOURCORNER_HD bool is_within(Spot at, Extent size, float inset) {
  return at.x >= inset && at.y >= inset && at.x <= static_cast<float>(size.width - 1) - inset &&
         at.y <= static_cast<float>(size.height - 1) - inset;
}

/// The patch around a point, which may lie between pixels, and up to 6 of them outside the level.
struct Window {
  /// It stands for a patch's own pixels as they lie.
  struct Shape {
    FOURCORNER_HD Spot operator()(Spot step) const { return step; }
  };

  FOURCORNER_HD Window(const Level& level, Spot middle, Shape /*plain*/ = {})
      : stride(level.stride) {
    const float left = std::floor(middle.x - patch_reach);
    const float top = std::floor(middle.y - patch_reach);
    corner = level.at(static_cast<int>(left), static_cast<int>(top));
    share = {middle.x - patch_reach - left, middle.y - patch_reach - top};
  }

  template <class Team>
  FOURCORNER_HD auto load(Team team, int step, int dx = 0, int dy = 0) const {
    const float* const at = corner + dy * stride + dx;
    return team.load(at, stride, step) * ((1 - share.x) * (1 - share.y)) +
           team.load(at + 1, stride, step) * (share.x * (1 - share.y)) +
           (team.load(at + stride, stride, step) * ((1 - share.x) * share.y) +
            team.load(at + stride + 1, stride, step) * (share.x * share.y));
  }

  std::ptrdiff_t stride;
  const float* corner;
  Spot share;
};

/// A window whose samples are stretched or turned. It is a type of its own, since a choice for each
/// sample would halve the plain one's speed.
struct ShapedWindow {
  /// Its shift must be 0.
  using Shape = Pose;
  /// A shape must not reach further than this many times the plain one does.
  static constexpr float max_stretch = 1.5F;

  FOURCORNER_HD ShapedWindow(const Level& level, Spot middle, const Shape& own)
      : stride(level.stride), shape(own) {
    constexpr float reach = 13;
    const float left = std::floor(middle.x - reach);
    const float top = std::floor(middle.y - reach);
    corner = level.at(static_cast<int>(left), static_cast<int>(top));
    shape.x0 = middle.x - left;
    shape.y0 = middle.y - top;
  }

  template <class Team>
  FOURCORNER_HD auto load(Team team, int step, int dx = 0, int dy = 0) const {
    const auto x = team.x(step) + static_cast<float>(dx);
    const auto y = team.y(step) + static_cast<float>(dy);
    return team.sample(corner, stride, x * shape.xx + y * shape.xy + shape.x0,
                       x * shape.yx + y * shape.yy + shape.y0);
  }

  std::ptrdiff_t stride;
  Pose shape;
  const float* corner;
};

template <class Team, class Patch>
FOURCORNER_HD auto slopes_in(Team team, const Patch& window, int step) {
  return Point<typename Team::Values>{
      (window.load(team, step, 1, 0) - window.load(team, step, -1, 0)) * 0.5F,
      (window.load(team, step, 0, 1) - window.load(team, step, 0, -1)) * 0.5F};
}

/// How a patch is sampled in the frame that has it, and in the one where it is looked for.
template <class Patch>
struct Shapes {
  typename Patch::Shape from;
  typename Patch::Shape to;
};

/// A patch that is looked for. Its slopes have their means taken off, so that a change of
/// brightness does not move it.
template <class Team, class Patch = Window>
struct Sought {
  using Values = typename Team::Values;

  FOURCORNER_HD Sought(Team team, const Patch& window) {
    Values counts{};
    Point<Values> sums{};
    SlopeSums<Values> products;
    for (int step = 0; step < Team::steps; ++step) {
      const auto [dx, dy] = slopes_in(team, window, step);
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
  FOURCORNER_HD bool seek(Team team, const Level& level, const typename Patch::Shape& shape,
                          float enough, Spot& at) const {
    const Tensor inverse = slopes.inverse(0.002F * count);
    Spot last{0, 0};
    for (int round = 0; round < 20; ++round) {
      if (!is_within(at, level.size, -6)) return false;
      const Patch window(level, at, shape);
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
      at = at + shape(move);
      last = move;
      if (move.dot(move) < enough * enough) break;
    }
    return is_within(at, level.size, -6);
  }

  FOURCORNER_HD float correlation(Team team, const Patch& window) const {
    PairSums<Values> sums;
    for (int step = 0; step < Team::steps; ++step) {
      const Values there = window.load(team, step);
      sums.add(there + values[step], values[step], there);
    }
    const Likeness likeness = Likeness::of(team, sums);
    return likeness.count < least_pixels ? 0 : likeness.correlation(flat_variance);
  }

  /// Returns how alike the slopes are in the direction where this patch has the least. Only they
  /// pin it down, and along an edge they are noise that the two do not share.
  FOURCORNER_HD float grip(Team team, const Patch& window) const {
    const float least = slopes.weakest();
    const Spot along = slopes.xx > slopes.yy ? Spot{-slopes.xy, slopes.xx - least}
                                             : Spot{slopes.yy - least + 1e-6F, -slopes.xy};
    const Spot unit = along * (1 / along.length());
    PairSums<Values> sums;
    for (int step = 0; step < Team::steps; ++step) {
      const auto [dx, dy] = slopes_in(team, window, step);
      const Values there = dx * unit.x + dy * unit.y;
      sums.add(there + values[step], across[step] * unit.x + down[step] * unit.y, there);
    }
    return Likeness::of(team, sums).correlation(0);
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

/// A coarser level has less noise, but blur takes its share there.
FOURCORNER_HD float least_grip(int level) { return level == 0 ? 0.5F : 0.4F; }

/// Which levels a search goes through.
struct Descent {
  int top;
  int bottom;
  bool needs_grip;
};

/// Looks for the patch at `start`, from `guess` on.
template <class Team, class Patch>
FOURCORNER_HD Flow follow(Team team, const Pyramid& from, const Pyramid& to,
                          const Shapes<Patch>& shapes, Spot start, Spot guess, Descent descent) {
  const Spot half{0.5F, 0.5F};
  for (int index = algo::lesser(descent.top, from.count - 1);; --index) {
    const auto side = static_cast<float>(1 << index);
    const Sought<Team, Patch> sought(
        team, Patch(from.levels[index], (start + half) * (1 / side) - half, shapes.from));
    const bool is_last = index <= descent.bottom;
    Spot at = (guess + half) * (1 / side) - half;
    const bool found =
        sought.count >= least_pixels &&
        sought.seek(team, to.levels[index], shapes.to, index == 1 && !is_last ? 0.15F : 0.03F, at);
    if (found) guess = (at + half) * side - half;
    if (!is_last) continue;
    if (!found || !sought.is_corner()) return {guess};
    const Patch there(to.levels[index], at, shapes.to);
    if (descent.needs_grip && sought.grip(team, there) < least_grip(index)) return {guess};
    return {guess, sought.correlation(team, there)};
  }
}

}  // namespace fourcorner::motion
