#pragma once

// Whole-image conversions and sums, on any executor.

#include <cfloat>

#include "algo/border.hpp"
#include "algo/clipping.hpp"
#include "filter/operator.hpp"
#include "fourcorner/options.hpp"

namespace fourcorner::filter {

struct Summary {
  double low = DBL_MAX;
  double high = -DBL_MAX;
  double sum = 0;

  FOURCORNER_HD Summary operator+(Summary other) const {
    return {algo::lesser(low, other.low), algo::greater(high, other.high), sum + other.sum};
  }
};

/// A GeForce is 32 times slower in double precision, so only double samples are worked on in it.
template <class Sample>
using RealFor = std::conditional_t<std::is_same_v<Sample, double>, double, float>;

/// Calls `action` with a 0 of the `RealFor` that channel's samples.
template <class Action>
FOURCORNER_HD auto in_own_precision(const Channel& channel, Action action) {
  return channel.depth == algo::Depth::f64 ? action(0.0) : action(0.F);
}

template <class Sample>
struct PartSummary {
  using Whole = Summary;
  using Real = RealFor<Sample>;
  using Sum = std::conditional_t<std::is_integral_v<Sample>, std::int64_t, Sample>;

  Real low = INFINITY;
  Real high = -INFINITY;
  Sum sum = 0;

  FOURCORNER_HD PartSummary operator+(PartSummary other) const {
    return {algo::lesser(low, other.low), algo::greater(high, other.high), sum + other.sum};
  }
  FOURCORNER_HD explicit operator Summary() const { return {low, high, static_cast<double>(sum)}; }
};

template <class Executor, class T>
void fill(Executor& executor, Grid<T> grid, T value) {
  executor.for_each(grid.size, [=] FOURCORNER_DEVICE(int x, int y) { grid(x, y) = value; });
}

/// For kernels that are not worth compiling for each sample type.
template <class Real = double>
FOURCORNER_HD Real load(const Channel& in, int x, int y) {
  const std::ptrdiff_t at = y * in.row_stride + x * in.pixel_stride;
  switch (in.depth) {
    case algo::Depth::u8: return static_cast<const std::uint8_t*>(in.data)[at];
    case algo::Depth::u16: return static_cast<const std::uint16_t*>(in.data)[at];
    case algo::Depth::f32: return static_cast<const float*>(in.data)[at];
    default: return static_cast<Real>(static_cast<const double*>(in.data)[at]);
  }
}

template <class Real>
FOURCORNER_HD void store(const Channel& out, int x, int y, Real value) {
  const std::ptrdiff_t at = y * out.row_stride + x * out.pixel_stride;
  if (out.depth == algo::Depth::u8) {
    algo::put_rounded(out.as<std::uint8_t>(), x, y, value);
  } else if (out.depth == algo::Depth::u16) {
    algo::put_rounded(out.as<std::uint16_t>(), x, y, value);
  } else if (out.depth == algo::Depth::f32) {
    static_cast<float*>(out.data)[at] = static_cast<float>(value);
  } else {
    static_cast<double*>(out.data)[at] = value;
  }
}

/// A sum and what to divide it by.
struct Mean {
  double sum = 0;
  double weight = 0;

  FOURCORNER_HD Mean operator+(Mean other) const {
    return {sum + other.sum, weight + other.weight};
  }
  FOURCORNER_HD double value() const { return weight > 0 ? sum / weight : 0; }
};

template <class Real>
struct PartMean {
  using Whole = Mean;

  Real sum = 0;
  Real weight = 0;

  FOURCORNER_HD PartMean operator+(PartMean other) const {
    return {sum + other.sum, weight + other.weight};
  }
  FOURCORNER_HD explicit operator Mean() const { return {sum, weight}; }
};

// Device lambdas may not sit inside generic ones, so each operation has a typed half.
namespace typed {

template <class Executor, class In, class Out>
void convert(Executor& executor, Plane<In> in, Plane<Out> out) {
  executor.for_each(
      in.size, [=] FOURCORNER_DEVICE(int x, int y) { algo::put_rounded(out, x, y, in(x, y)); });
}

template <class Executor, class Sample>
void to_grey(Executor& executor, Plane<Sample> blue, Plane<Sample> grey) {
  executor.for_each(blue.size, [=] FOURCORNER_DEVICE(int x, int y) {
    const Sample* pixel = &blue(x, y);
    grey.row(y)[x] = algo::to_grey(pixel[0], pixel[1], pixel[2]);
  });
}

template <class Executor, class Sample>
void sum(Executor& executor, Plane<Sample> in, double* total) {
  executor.reduce(
      in.size, [=] FOURCORNER_DEVICE(int x, int y) { return static_cast<double>(in(x, y)); },
      total);
}

template <class Executor, class Sample>
void summarise(Executor& executor, Plane<Sample> in, Summary* summary) {
  // Whole numbers add up to the same in any order, so a CPU can take a run of them as vectors.
  constexpr int run = std::is_integral_v<Sample> ? algo::lesser(Executor::pixels_in_turn, 64) : 1;
  executor.reduce(
      {algo::ceil_div(in.size.width, run), in.size.height},
      [=] FOURCORNER_DEVICE(int piece, int y) {
        const Sample* const first = &in(piece * run, y);
        const int count = algo::lesser(run, in.size.width - piece * run);
        Sample low = *first;
        Sample high = *first;
        std::conditional_t<std::is_integral_v<Sample>, int, Sample> sum = 0;
        for (int i = 0; i < count; ++i) {
          const Sample value = first[i * in.pixel_stride];
          low = algo::lesser(low, value);
          high = algo::greater(high, value);
          sum += value;
        }
        return PartSummary<Sample>{static_cast<RealFor<Sample>>(low),
                                   static_cast<RealFor<Sample>>(high), sum};
      },
      summary);
}

template <class Executor, class Sample, class Real>
void extend(Executor& executor, Plane<Sample> in, algo::Padding padding, Grid<Real> out) {
  executor.for_each(out.size, [=] FOURCORNER_DEVICE(int x, int y) {
    const int column = padding.source_x(x);
    const int row = padding.source_y(y);
    const bool blank = column == algo::outside || row == algo::outside;
    out(x, y) = blank ? 0 : static_cast<Real>(in(column, row));
  });
}

/// Maps `*measured`, or else `given`, to 0..255.
template <class Executor, class Sample>
void to_8_bits(Executor& executor, Plane<Sample> in, Plane<std::uint8_t> out, Summary given,
               const Summary* measured) {
  executor.for_each(in.size, [=] FOURCORNER_DEVICE(int x, int y) {
    const Summary range = measured != nullptr ? *measured : given;
    double span = range.high - range.low;
    // Stretching a few integer levels would only turn their steps into corners.
    if (std::is_integral_v<Sample> && measured != nullptr) span = algo::greater(span, 255.0);
    out(x, y) = algo::to_sample<std::uint8_t>(span > 0 ? (in(x, y) - range.low) * 255 / span : 0);
  });
}

}  // namespace typed

template <class Executor>
void convert(Executor& executor, Channel in, Channel out) {
  in.visit([&](auto from) { out.visit([&](auto to) { typed::convert(executor, from, to); }); });
}

/// `color` has three or more channels, and `grey` one of the same depth.
template <class Executor>
void to_grey(Executor& executor, const Image& color, const Image& grey) {
  algo::with_sample_type(color.depth, [&](auto sample) {
    using Sample = decltype(sample);
    typed::to_grey(executor, color.channel(0).as<Sample>(), grey.channel(0).as<Sample>());
  });
}

template <class Executor>
void sum(Executor& executor, Channel in, double* total) {
  in.visit([&](auto plane) { typed::sum(executor, plane, total); });
}

template <class Executor>
void summarise(Executor& executor, Channel in, Summary* summary) {
  in.visit([&](auto plane) { typed::summarise(executor, plane, summary); });
}

template <class Executor, class Real>
void extend(Executor& executor, Channel in, const algo::Padding& padding, Grid<Real> out) {
  in.visit([&](auto plane) { typed::extend(executor, plane, padding, out); });
}

/// The image's part of a padded array.
template <class Real>
Channel cropped(Grid<Real> padded, Extent image) {
  Channel channel = Channel::of(padded);
  channel.size = image;
  return channel;
}

/// `measured` takes the place of a range that is automatic.
template <class Executor>
void to_8_bits(Executor& executor, Channel in, Plane<std::uint8_t> out, ValueRange range,
               const Summary* measured) {
  in.visit([&](auto plane) {
    typed::to_8_bits(executor, plane, out, {range.low, range.high},
                     range.automatic() ? measured : nullptr);
  });
}

}  // namespace fourcorner::filter
