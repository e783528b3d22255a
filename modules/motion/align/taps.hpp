#pragma once

// Sampling by 4x4 taps. Under a small turn, many pixels in a row take theirs from pixels that lie
// in a row too, and a CPU can then work on them as vectors.

#include "motion/affine.hpp"

namespace fourcorner::motion {

template <class Real>
struct Taps {
  Real at[4];
};

/// Weighs the samples from `corner` on, which lie `step` apart in a row.
template <class Real, class Sample>
FOURCORNER_HD Real weighted(const Sample* corner, std::ptrdiff_t step, std::ptrdiff_t stride,
                            Taps<Real> across, Taps<Real> down) {
  Real sum = 0;
  FOURCORNER_UNROLL
  for (int j = 0; j < 4; ++j) {
    Real row = across.at[0] * corner[j * stride];
    FOURCORNER_UNROLL
    for (int i = 1; i < 4; ++i) row += across.at[i] * corner[j * stride + i * step];
    sum += down.at[j] * row;
  }
  return sum;
}

/// Pixels in a row whose places lie just beyond pixels in a row.
template <class Real>
struct Run {
  /// The first lies `beyond` that pixel, and each later one `gain` further beyond its own.
  FOURCORNER_HD Run(int column, int row, Point<Real> beyond, Point<Real> gain, int most)
      : x(column), y(row), first(beyond), creep(gain), length(most) {
    if (most == 1) return;
    end_at_next_pixel(first.x, creep.x);
    end_at_next_pixel(first.y, creep.y);
  }

  /// Returns how far that one lies beyond its pixel.
  FOURCORNER_HD Point<Real> share(int index) const {
    return first + creep * static_cast<Real>(index);
  }

  int x;
  int y;
  Point<Real> first;
  Point<Real> creep;
  int length;

 private:
  FOURCORNER_HD void end_at_next_pixel(Real from, Real by) {
    const Real room = by > 0 ? 1 - from : from;
    if (std::abs(by) * static_cast<Real>(length - 1) > room)
      length = static_cast<int>(room / std::abs(by)) + 1;
  }
};

}  // namespace fourcorner::motion
