#pragma once

// Motion is measured on square patches, with a few more members of the executor in
// filter/operator.hpp:
//
//   for_each_patch(count, f)   calls f(i, team) for each i below `count`, in any order
//   list_where(n, max_n, f, list, count)   lists in order each i below *n, or below max_n if n is
//                              null, for which f(i) holds
//   pixels_in_turn             how many neighbours one thread had better take, to share a set-up
//   Strip                      the samples that one thread draws at once; see align/taps.hpp
//
// A Team is a warp, or a thread with vectors. It goes through a patch in `steps`, and all its
// members must take the same branches.
//
//   Values                     the pixels of one step, with the arithmetic of a float
//   x(step), y(step)           where they lie, from the patch's middle
//   load(corner, stride, step) those of the patch whose first pixel is at `corner`
//   sample(origin, stride, x, y)   bilinear, at positions that are not negative
//   sum(values)                of all members, for each of them
//   share(count, f)            calls f(i) once for each i below `count`

#include "motion/affine.hpp"

namespace fourcorner::motion {

inline constexpr int patch_side = 16;
/// A patch's first pixel lies this far from its middle, along each axis.
inline constexpr float patch_reach = (patch_side - 1) / 2.F;

/// Returns `values`, but 0 where `witness` is NaN.
template <class Values>
FOURCORNER_HD Values where_known(const Values& witness, const Values& values) {
  return witness == witness ? values : Values{};  // NOLINT(misc-redundant-expression)
}

/// The sums that compare two patches, over the pixels that both have.
template <class Values>
struct PairSums {
  Values count{};
  Values a{};
  Values b{};
  Values aa{};
  Values ab{};
  Values bb{};

  FOURCORNER_HD void add(const Values& witness, const Values& of_a, const Values& of_b) {
    const Values first = where_known(witness, of_a);
    const Values second = where_known(witness, of_b);
    count += where_known(witness, Values{} + 1);
    a += first;
    b += second;
    aa += first * first;
    ab += first * second;
    bb += second * second;
  }
};

/// The sums of PairSums, taken about the patches' means.
struct Likeness {
  float count;
  float mean_a;
  float mean_b;
  float aa;
  float ab;
  float bb;

  template <class Team>
  static FOURCORNER_HD Likeness of(Team team, const PairSums<typename Team::Values>& sums) {
    const float count = team.sum(sums.count);
    const float a = team.sum(sums.a) / algo::greater(count, 1.F);
    const float b = team.sum(sums.b) / algo::greater(count, 1.F);
    return {count,
            a,
            b,
            team.sum(sums.aa) - count * a * a,
            team.sum(sums.ab) - count * a * b,
            team.sum(sums.bb) - count * b * b};
  }

  /// A patch whose variance is no more than `flat` is like nothing.
  FOURCORNER_HD float correlation(float flat) const {
    return ab /
           std::sqrt(algo::greater(aa, flat * count) * algo::greater(bb, flat * count) + 1e-30F);
  }
};

/// How the slopes in a patch multiply, summed.
struct Tensor {
  float xx;
  float xy;
  float yy;

  FOURCORNER_HD Tensor operator*(float b) const { return {xx * b, xy * b, yy * b}; }
  FOURCORNER_HD float trace() const { return xx + yy; }
  FOURCORNER_HD float weakest() const {
    return (trace() - std::sqrt(algo::square(xx - yy) + 4 * xy * xy)) / 2;
  }
  /// Returns the inverse after `damping` is added to the diagonal.
  FOURCORNER_HD Tensor inverse(float damping) const {
    const Tensor swapped{yy + damping, -xy, xx + damping};
    return swapped * (1 / (swapped.xx * swapped.yy - xy * xy));
  }
  FOURCORNER_HD Spot operator()(Spot v) const { return {xx * v.x + xy * v.y, xy * v.x + yy * v.y}; }
};

template <class Values>
struct SlopeSums {
  Values xx{};
  Values xy{};
  Values yy{};

  FOURCORNER_HD void add(const Point<Values>& a, const Point<Values>& b) {
    xx += a.x * b.x;
    xy += a.x * b.y + a.y * b.x;
    yy += a.y * b.y;
  }
  /// `a` and `b` are the sums of the slopes themselves.
  template <class Team>
  FOURCORNER_HD Tensor about_means(Team team, Spot a, Spot b, float count) const {
    b = b * (1 / algo::greater(count, 1.F));
    return {team.sum(xx) - a.x * b.x, (team.sum(xy) - a.x * b.y - a.y * b.x) / 2,
            team.sum(yy) - a.y * b.y};
  }
};

}  // namespace fourcorner::motion
