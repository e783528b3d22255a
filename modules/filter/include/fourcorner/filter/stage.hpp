#pragma once

// Each filter is written once, as a template over an executor. The back ends bring the executors:
//
//   Buffer<T>               owns n values in the executor's memory; Buffer<T>(n), data(),
//   reserve(n) for_each(size, f)       calls f(x, y) for every point, in any order reduce(size, f,
//   total)  stores the sum of f(x, y), added in a fixed order, at *total to_grey(color, grey)
//   converts as cv::cvtColor does Convolver<Real>         pads a channel, multiplies its spectrum
//   by a gain, and crops it
//
// The calls take effect in order, but may return before they have: host code never reads a Buffer.

#include "fourcorner/algo/image_view.hpp"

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

/// One step of a chain, planned for one frame size.
class Stage {
 public:
  virtual ~Stage() = default;
  /// `in` and `out` must not overlap.
  virtual void run(Channel in, Channel out) = 0;
};

/// Tells a Convolver to add `*sum * weight` to its result, if there is a `sum`.
struct Offset {
  const double* sum = nullptr;
  double weight = 0;

  FOURCORNER_HD double value() const { return sum == nullptr ? 0 : *sum * weight; }
};

}  // namespace fourcorner::filter
