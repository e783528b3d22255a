#pragma once

// Each filter is written once, as a template over an executor. The back ends bring the executors:
//
//   Buffer<T>                  n values in the executor's memory: Buffer<T>(n), data(), reserve(n)
//   upload(vector)             a Buffer with those values
//   for_each(size, f)          calls f(x, y) for every point, in any order
//   reduce(size, f, total)     stores the sum of f(x, y), added in a fixed order, at *total
//   reduce_each(n, max_n, size, f, totals)   likewise totals[i], of f(i, x, y), for i below *n, or
//                              below max_n if n is null
//   row_quartiles(grid, out)   of the values in each row that are not NaN
//   unless_zero(flag, f)       calls f, or may skip it if *flag is 0
//   to_grey(color, grey)       converts as cv::cvtColor does
//   Convolver<Real>            pads a channel, multiplies its spectrum by a gain, and crops it
//   RealFft<Real>              unscaled 2D transforms to and from a half spectrum
//
// The calls take effect in order, but may return before they have: host code never reads a Buffer.

#include "algo/image_view.hpp"

namespace fourcorner::filter {

using algo::Channel;
using algo::Complex;
using algo::Extent;
using algo::Grid;
using algo::Image;
using algo::Plane;

template <class Executor, class T>
using Buffer = typename Executor::template Buffer<T>;

template <class Executor, class T>
class GridBuffer {
 public:
  GridBuffer() = default;
  explicit GridBuffer(Extent size) : values_(size.area()), size_(size) {}

  Grid<T> grid() const { return {values_.data(), size_}; }
  Channel channel() const { return Channel::of(grid()); }

 private:
  Buffer<Executor, T> values_;
  Extent size_;
};

struct Quartiles {
  float lower;
  float median;
  float upper;
  int count;

  /// Which of `count` sorted values is the quartile: 1, 2 or 3.
  static FOURCORNER_HD int rank(int quartile, int count) {
    return ((count - 1) * quartile + 2) / 4;
  }
};

/// The tones that a frame's operators removed, laid out as the public Tone.
struct ToneLog {
  static constexpr int capacity = 384;
  struct Entry {
    float fx;
    float fy;
    float amplitude;
    int channel;
  };
  int count;
  Entry entries[capacity];
};

/// Which channel an operator is working on, and where it reports.
struct OperatorContext {
  int channel = 0;
  ToneLog* tones = nullptr;
};

/// A filter, or several in a row, planned for one frame size.
class Operator {
 public:
  virtual ~Operator() = default;
  /// `in` and `out` must not overlap.
  virtual void run(Channel in, Channel out, OperatorContext context) = 0;
  /// `in` and `out` are the first of `count` interleaved channels.
  virtual void run_colors(Channel in, Channel out, int count, ToneLog* tones) {
    for (int i = 0; i < count; ++i) run(in.next(i), out.next(i), {i, tones});
  }
};

/// Tells a Convolver to add `sums[channel] * weight` to its result, if there are `sums`.
struct Offset {
  const double* sums = nullptr;
  double weight = 0;

  FOURCORNER_HD double value(int channel) const {
    return sums == nullptr ? 0 : sums[channel] * weight;
  }
  Offset next(int count) const { return {sums == nullptr ? nullptr : sums + count, weight}; }
};

}  // namespace fourcorner::filter
