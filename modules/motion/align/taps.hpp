#pragma once

// Sampling by 4x4 taps. Under a small turn, many pixels in a row take theirs from pixels that lie
// in a row too, and are drawn a strip at a time. `Executor::Strip` is a vector on a CPU, and
// `OneSample` on a GPU.

#include "algo/pixel.hpp"
#include "motion/affine.hpp"

namespace fourcorner::motion {

template <class Real>
struct Taps {
  Real at[4];
};

template <class Real>
struct OneSample {
  static constexpr int length = 1;
  using Values = Real;

  /// Returns what `value` gives for each of a strip's whole numbers.
  template <class Value>
  static FOURCORNER_HD Real each(Real whole, Value value) {
    return static_cast<Real>(value(static_cast<int>(whole)));
  }
  static FOURCORNER_HD Real counted_from(int first) { return static_cast<Real>(first); }
  static FOURCORNER_HD Real whole_part(Real value) {
    return static_cast<Real>(static_cast<int>(value));
  }
  template <class Sample>
  static FOURCORNER_HD Real load(const Sample* from) {
    return static_cast<Real>(*from);
  }
  template <class Sample>
  static FOURCORNER_HD void store(Real value, Sample* to) {
    *to = algo::to_sample<Sample>(value);
  }
};

/// Weighs the samples from `corner` on, which lie `step` apart in a row.
template <class Strip, class Sample, class Values>
FOURCORNER_HD Values weighted(Strip strip, const Sample* corner, std::ptrdiff_t step,
                              std::ptrdiff_t stride, const Taps<Values>& across,
                              const Taps<Values>& down) {
  Values sum{};
  FOURCORNER_UNROLL
  for (int j = 0; j < 4; ++j) {
    Values row = across.at[0] * strip.load(corner + j * stride);
    FOURCORNER_UNROLL
    for (int i = 1; i < 4; ++i) row += across.at[i] * strip.load(corner + j * stride + i * step);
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

  /// Returns how far that one lies beyond its pixel, or several do.
  template <class Values>
  FOURCORNER_HD Point<Values> share(const Values& index) const {
    return {first.x + creep.x * index, first.y + creep.y * index};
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
