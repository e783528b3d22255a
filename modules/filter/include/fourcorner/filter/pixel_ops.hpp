#pragma once

// Whole-image conversions and sums, on any executor.

#include <cfloat>

#include "fourcorner/algo/pixel.hpp"
#include "fourcorner/filter/stage.hpp"
#include "fourcorner/options.hpp"

namespace fourcorner::filter {

struct MinMax {
  double low = DBL_MAX;
  double high = -DBL_MAX;

  FOURCORNER_HD MinMax operator+(MinMax other) const {
    return {algo::lesser(low, other.low), algo::greater(high, other.high)};
  }
};

// Device lambdas may not sit inside generic ones, so each operation has a typed half.
namespace typed {

template <class Executor, class In, class Out>
void convert(Executor& executor, Plane<In> in, Plane<Out> out) {
  executor.for_each(
      in.size, [=] FOURCORNER_DEVICE(int x, int y) { out(x, y) = algo::to_sample<Out>(in(x, y)); });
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
void min_max(Executor& executor, Plane<Sample> in, MinMax* extremes) {
  executor.reduce(
      in.size,
      [=] FOURCORNER_DEVICE(int x, int y) {
        const double value = in(x, y);
        return MinMax{value, value};
      },
      extremes);
}

template <class Executor, class Sample>
void count_non_finite(Executor& executor, Plane<Sample> in, std::uint32_t* count) {
  executor.reduce(
      in.size, [=] FOURCORNER_DEVICE(int x, int y) { return std::isfinite(in(x, y)) ? 0U : 1U; },
      count);
}

/// Maps `*measured`, or else `given`, to 0..255.
template <class Executor, class Sample>
void to_8_bits(Executor& executor, Plane<Sample> in, Plane<std::uint8_t> out, MinMax given,
               const MinMax* measured) {
  executor.for_each(in.size, [=] FOURCORNER_DEVICE(int x, int y) {
    const MinMax range = measured != nullptr ? *measured : given;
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

/// `color` has three or four channels, and `grey` one of the same depth.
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

/// `image` must hold floats.
template <class Executor>
void count_non_finite(Executor& executor, const Image& image, std::uint32_t* count) {
  Channel samples = image.channel(0);
  samples.size.width *= image.channels;
  samples.pixel_stride = 1;
  if (image.depth == algo::Depth::f32) {
    typed::count_non_finite(executor, samples.as<float>(), count);
  } else {
    typed::count_non_finite(executor, samples.as<double>(), count);
  }
}

/// `scratch` receives the frame's own extremes when the range is automatic.
template <class Executor>
void to_8_bits(Executor& executor, Channel in, Plane<std::uint8_t> out, ValueRange range,
               MinMax* scratch) {
  in.visit([&](auto plane) {
    if (range.automatic()) typed::min_max(executor, plane, scratch);
    typed::to_8_bits(executor, plane, out, {range.low, range.high},
                     range.automatic() ? scratch : nullptr);
  });
}

}  // namespace fourcorner::filter
