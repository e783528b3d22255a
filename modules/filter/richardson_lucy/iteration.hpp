#pragma once

// Richardson-Lucy deconvolution in which the margin is unknown, not assumed: the estimate extends
// beyond the image, and only the pixels inside it count as evidence. That leaves no ringing.
//
// A volume's planes lie one below the other, and an image is a volume of one.

#include "filter/pixel_ops.hpp"
#include "filter/volume_block.hpp"

namespace fourcorner::filter::richardson_lucy {

template <class Real>
struct Levels {
  Real lift;
  Real background;
  Real floor;  ///< Below this, a blurred value is the transform's rounding.
  Real least_start;

  /// The method needs values that are not negative. A few are faults, and count as 0. An image
  /// with more is lifted, which costs contrast.
  static FOURCORNER_HD Levels of(const SampleSums& sums, double background) {
    const double lift = sums.negatives > 0.01 * sums.count ? -sums.low : 0;
    const double mean = sums.sum / algo::greater(sums.count, 1.0) + lift;
    const double dark = background > 0 ? background + lift : 0;
    return {static_cast<Real>(lift), static_cast<Real>(dark),
            static_cast<Real>(1e-6 * (sums.high + lift)),
            static_cast<Real>(algo::greater(mean - dark, 0.01 * dark) / 20)};
  }
};

/// `error` may be `blurred`. `coverage` is null without a margin, and `before` without
/// acceleration.
template <class Real>
struct Arrays {
  Grid<Real> observed;
  Grid<Real> estimate;
  Grid<Real> blurred;
  Grid<Real> error;
  Grid<Real> coverage;  ///< How much of each point's light the image sees.
  Grid<Real> before;
  Box box;
  const Levels<Real>* levels;
};

template <class Executor, class Real>
void mark_observed(Executor& executor, Box box, Grid<Real> grid) {
  executor.for_each(grid.size,
                    [=] FOURCORNER_DEVICE(int x, int y) { grid(x, y) = box.has(x, y) ? 1 : 0; });
}

template <class Executor, class Real>
void lift(Executor& executor, Arrays<Real> a) {
  executor.for_each(a.observed.size, [=] FOURCORNER_DEVICE(int x, int y) {
    a.observed(x, y) = algo::greater<Real>(a.observed(x, y) + a.levels->lift, 0);
  });
}

template <class Executor, class Real>
void take_off_background(Executor& executor, Arrays<Real> a) {
  executor.for_each(a.estimate.size, [=] FOURCORNER_DEVICE(int x, int y) {
    a.estimate(x, y) =
        algo::greater(a.estimate(x, y) - a.levels->background, a.levels->least_start);
  });
}

template <class Executor, class Real>
void lower(Executor& executor, Arrays<Real> a) {
  executor.for_each(a.estimate.size,
                    [=] FOURCORNER_DEVICE(int x, int y) { a.estimate(x, y) -= a.levels->lift; });
}

/// Turns the blurred estimate into its relative error.
template <class Executor, class Real>
void compare(Executor& executor, Arrays<Real> a) {
  constexpr int run = Executor::pixels_in_turn;
  const Extent size = a.blurred.size;
  executor.for_each(
      {algo::ceil_div(size.width, run), size.height}, run, [=] FOURCORNER_DEVICE(int piece, int y) {
        const Levels<Real> levels = *a.levels;
        const int seen = a.box.has(0, y) && levels.floor > 0 ? a.box.plane.width : 0;
        const int end = algo::lesser((piece + 1) * run, size.width);
        for (int x = piece * run; x < end; ++x) {
          const Real ratio =
              a.observed(x, y) / algo::greater(a.blurred(x, y) + levels.background, levels.floor);
          a.blurred(x, y) = x < seen ? ratio - 1 : 0;
        }
      });
}

/// Points that the image hardly sees move slowly, or they would follow its noise.
template <class Real>
FOURCORNER_HD Real sight_of(const Arrays<Real>& a, int x, int y) {
  return a.coverage.data != nullptr ? algo::greater(a.coverage(x, y), static_cast<Real>(0.2)) : 1;
}

/// The direction of the estimate's slope along one of its three axes.
template <class Real>
FOURCORNER_HD Real direction_at(const Arrays<Real>& a, int x, int y, int axis) {
  const int rows = a.box.padded_rows;
  const Real here = a.estimate.wrapped(x, y);
  const Real slopes[3]{
      a.estimate.wrapped(x + 1, y) - here,
      a.estimate.wrapped(x, algo::wrap_index(y + 1, rows) == 0 ? y + 1 - rows : y + 1) - here,
      (a.estimate.wrapped(x, y + rows) - here) * a.box.flatness};
  // Below a fiftieth of the value, a slope counts for less, or flat parts would oscillate.
  const Real soft = here / 50 + a.levels->floor + static_cast<Real>(1e-18);
  return slopes[axis] / std::sqrt(slopes[0] * slopes[0] + slopes[1] * slopes[1] +
                                  slopes[2] * slopes[2] + soft * soft);
}

/// Total variation, after Dey and others (2006): it damps what stands out from its neighbours.
template <class Executor, class Real>
void regularise(Executor& executor, Arrays<Real> a, Real weight) {
  executor.for_each(a.error.size, 16, [=] FOURCORNER_DEVICE(int x, int y) {
    const int rows = a.box.padded_rows;
    const Real bend = direction_at(a, x, y, 0) - direction_at(a, x - 1, y, 0) +
                      direction_at(a, x, y, 1) -
                      direction_at(a, x, y % rows == 0 ? y + rows - 1 : y - 1, 1) +
                      (direction_at(a, x, y, 2) - direction_at(a, x, y - rows, 2)) * a.box.flatness;
    const Real sight = sight_of(a, x, y);
    a.error(x, y) = (sight + a.error(x, y)) / algo::greater<Real>(1 - weight * bend, 0.5) - sight;
  });
}

template <class Executor, class Real>
void correct(Executor& executor, Arrays<Real> a) {
  executor.for_each(a.estimate.size, [=] FOURCORNER_DEVICE(int x, int y) {
    a.estimate(x, y) = algo::greater<Real>(a.estimate(x, y), 0) *
                       algo::greater<Real>(1 + a.error(x, y) / sight_of(a, x, y), 0);
  });
}

/// Goes on along the last step, as Biggs and Andrews (1997) do. They measure how far to go, but a
/// fixed schedule does as well, and gives each block of a volume the same.
template <class Executor, class Real>
void extrapolate(Executor& executor, Arrays<Real> a, int iteration) {
  const Real share = static_cast<Real>(iteration) / static_cast<Real>(iteration + 3);
  executor.for_each(a.estimate.size, [=] FOURCORNER_DEVICE(int x, int y) {
    const Real now = a.estimate(x, y);
    // A point that reached 0 could never come back.
    if (iteration > 1)
      a.estimate(x, y) = algo::greater(now + share * (now - a.before(x, y)), now / 4);
    a.before(x, y) = now;
  });
}

/// What the first iteration makes of a flat start. `observed` has its margin filled, and
/// `blur(in, out, is_adjoint)` is circular.
template <class Executor, class Real, class Blur>
void start(Executor& executor, const RichardsonLucy& filter, const Arrays<Real>& a, Blur blur) {
  lift(executor, a);
  blur(a.observed, a.estimate, true);
  if (filter.background > 0) take_off_background(executor, a);
}

/// The other iterations.
template <class Executor, class Real, class Blur, class GoesOn>
bool iterate(Executor& executor, const RichardsonLucy& filter, const Arrays<Real>& a, Blur blur,
             GoesOn goes_on) {
  for (int iteration = 1; iteration < filter.iterations; ++iteration) {
    if (!goes_on(static_cast<double>(iteration) / filter.iterations)) return false;
    if (filter.accelerate) extrapolate(executor, a, iteration);
    blur(a.estimate, a.blurred, false);
    compare(executor, a);
    blur(a.blurred, a.error, true);
    if (filter.regularize > 0) regularise(executor, a, static_cast<Real>(filter.regularize));
    correct(executor, a);
  }
  // With a background, the lift went into that.
  if (filter.background == 0) lower(executor, a);
  return true;
}

}  // namespace fourcorner::filter::richardson_lucy
