#pragma once

// The picture that is measured and fitted: on the scale of its bulk, with NaN where it has no data.

#include "filter/robust_range.hpp"

namespace fourcorner::filter::destripe {

/// Whether a pixel is a corner of a block of equal ones. Such parts are clipped or blank: they say
/// nothing of the stripes, and must not get any.
template <class Sample>
FOURCORNER_HD bool is_blank(Plane<Sample> in, int x, int y) {
  constexpr int side = 5;
  if (in.size.width < side || in.size.height < side) return false;
  const Sample value = in(x, y);
  for (int corner = 0; corner < 4; ++corner) {
    const int left = algo::clamp(x - corner % 2 * (side - 1), 0, in.size.width - side);
    const int top = algo::clamp(y - corner / 2 * (side - 1), 0, in.size.height - side);
    bool is_flat = in(left, top) == value && in(left + side - 1, top + side - 1) == value;
    for (int i = 1; is_flat && i < side * side; ++i)
      is_flat = in(left + i % side, top + i / side) == value;
    if (is_flat) return true;
  }
  return false;
}

/// The image with its blank parts, which it holds as NaN: a dead line is to be mended there too.
struct WithBlanks {
  Grid<float> image;
  bool transposed;
  Channel input;
  Holes holes;
  const UnitScale* scale;

  FOURCORNER_HD float operator()(int x, int y) const {
    const int column = transposed ? y : x;
    const int row = transposed ? x : y;
    if (!std::isnan(image(x, y)) || holes.at(column, row)) return image(x, y);
    return in_own_precision(
        input, [&](auto real) { return scale->map(load<decltype(real)>(input, column, row)); });
  }
};

template <class Executor>
void take_mean(Executor& executor, Channel in, int count, Grid<float> mean) {
  executor.for_each(in.size, [=] FOURCORNER_DEVICE(int x, int y) {
    float sum = 0;
    for (int i = 0; i < count; ++i) sum += load<float>(in.next(i), x, y);
    mean(x, y) = sum / static_cast<float>(count);
  });
}

template <class Executor, class Sample>
void load_image(Executor& executor, Plane<Sample> in, Holes holes, const UnitScale* scale,
                Grid<float> image) {
  executor.for_each(in.size, 4, [=] FOURCORNER_DEVICE(int x, int y) {
    image(x, y) = holes.at(x, y) || is_blank(in, x, y) ? NAN : scale->map(in(x, y));
  });
}

/// A thread takes a short run down a column, which suits both a cache and a warp.
template <class Executor>
void transpose(Executor& executor, Grid<float> from, Grid<float> to) {
  constexpr int run = 16;
  executor.for_each({to.size.width, algo::ceil_div(to.size.height, run)}, run,
                    [=] FOURCORNER_DEVICE(int x, int index) {
                      const int end = algo::lesser((index + 1) * run, to.size.height);
                      for (int y = index * run; y < end; ++y) to(x, y) = from(y, x);
                    });
}

}  // namespace fourcorner::filter::destripe
