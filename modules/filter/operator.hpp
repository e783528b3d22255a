#pragma once

// Each filter is written once, as a template over an executor. The back ends bring the executors:
//
//   Buffer<T>                  n values in the executor's memory: Buffer<T>(n), data(), reserve(n)
//   upload(vector)             a Buffer with those values
//   for_each(size, f)          calls f(x, y) for every point, in any order
//   for_each(size, cost, f)    the same, where a point is as much work as `cost` pixels
//   for_each_run(size, cost, f)   likewise, where f loops over `pixels_in_turn` with wide vectors
//   reduce(size, f, total, then)   stores the sum of f(x, y), added in a fixed order, at *total.
//                              The optional then() follows, which saves the GPU a launch.
//                              If f's type names its `Whole`, some thousands may be added up first
//   reduce_each(n, max_n, size, f, totals, then)   likewise totals[i], of f(i, x, y), for i below
//                              *n, or below max_n if n is null. then(i) may overlap other sums
//   row_quartiles(grid, out)   of the values in each row that are not NaN
//   unless_zero(flag, f)       f's for_each and reduce calls do nothing if *flag is 0; its other
//                              calls may run even so. f must not set the flag to 0
//   in_lanes(job)              runs one of the jobs of denoise/jobs.hpp
//   to_grey(color, grey)       converts as cv::cvtColor does
//   Convolver<Real>            pads a channel, multiplies its spectrum by a gain, and crops it. It
//                              may write over its input
//   RealFft<Real>              unscaled 2D transforms to and from a half spectrum
//   TileFft                    the forward one, of square tiles that lie one below the other
//
// The calls take effect in order, but may return before they have: host code never reads a Buffer.

#include <span>

#include "algo/image_view.hpp"
#include "filter/claim.hpp"
#include "filter/filter_log.hpp"

namespace fourcorner {
struct SampleSums;
}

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

struct DoNothing {
  FOURCORNER_HD void operator()(int /*item*/ = 0) const {}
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

/// The pixels that are not data. An operator gets them filled in, and need not keep them.
struct Holes {
  Grid<std::uint8_t> marks{};  ///< Null for a frame that cannot have any.

  FOURCORNER_HD bool at(int x, int y) const { return marks.data != nullptr && marks(x, y) != 0; }
};

/// One channel of the frames around the one that is filtered, in order, as the filters before have
/// left them. It lacks those that the recording does not have. Only the host can read the list.
struct Window {
  const Channel* frames = nullptr;
  int count = 0;
  int before = 0;  ///< How many of them are earlier. The frame itself is not among them.
};

/// The colours of one frame, or its only channel.
struct Colors {
  Channel each[3];
  int count;

  static Colors from(Channel first, int count) {
    return {{first, first.next(1 % count), first.next(2 % count)}, count};
  }
};

/// Which channel an operator is working on, what lies around it, and where it reports.
struct OperatorContext {
  int channel = 0;
  FilterLog* log = nullptr;
  Holes holes{};
  const SampleSums* sums = nullptr;  ///< For a tile, the whole frame's by channel, on the host.
  Window window{};
  int filter = 0;
  Claim claimed{};

  OperatorContext next(int count) const {
    return {channel + count, log, holes, sums, window, filter, claimed};
  }
  /// Only one thread at a time may report.
  template <class... Numbers>
  FOURCORNER_HD void report(Verdict verdict, Numbers... values) const {
    if (log == nullptr || log->count == log->capacity) return;
    log->entries[log->count++] = {static_cast<std::int16_t>(filter),
                                  static_cast<std::int16_t>(channel),
                                  verdict,
                                  {static_cast<float>(values)...}};
  }
};

/// A filter, or several in a row, planned for one frame size.
class Operator {
 public:
  virtual ~Operator() = default;
  /// Comes before the runs for `count` interleaved channels, with the first of them as no filter
  /// has yet changed it. It is for what all colours must agree on.
  virtual void measure(Channel /*in*/, int /*count*/, OperatorContext /*context*/) {}
  /// What `measure` tells the filters before this one to leave alone.
  virtual Claim claim() const { return {}; }
  /// `in` and `out` must not overlap.
  virtual void run(Channel in, Channel out, OperatorContext context) = 0;
  /// `in` and `out` are the first of `count` interleaved channels.
  virtual void run_colors(Channel in, Channel out, int count, OperatorContext context) {
    for (int i = 0; i < count; ++i) run(in.next(i), out.next(i), context.next(i));
  }
  /// An operator that mixes the colours gets all of them at once, and those of its window too.
  virtual bool joins_colors() const { return false; }
  virtual void run_together(const Colors& /*in*/, const Colors& /*out*/,
                            std::span<const Colors> /*window*/, OperatorContext /*context*/) {}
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
