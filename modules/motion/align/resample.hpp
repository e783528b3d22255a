#pragma once

// The aligner's view of a frame. Its transforms take the reference's first level to the frame's,
// with both starting at 0, so that a level's differ only in their unit.

#include "filter/pixel_ops.hpp"
#include "motion/align/taps.hpp"
#include "motion/pyramid.hpp"
#include "motion/records.hpp"

namespace fourcorner::motion {

/// Returns the transform between the pixels of a level.
FOURCORNER_HD BasicAffine<float> at_level(const Affine& transform, int level) {
  // Each pixel asks for it, so it takes no double precision.
  BasicAffine<float> own = transform.rounded().in_units(1 / static_cast<float>(1 << level));
  own.x0 += (own.xx - 1 + own.xy) / 2;
  own.y0 += (own.yy - 1 + own.yx) / 2;
  return own;
}

FOURCORNER_HD Taps<float> spline_weights(float t) {
  const float u = 1 - t;
  return {{u * u * u * (1.F / 6), t * t * (0.5F * t - 1) + 2.F / 3,
           u * u * (0.5F * u - 1) + 2.F / 3, t * t * t * (1.F / 6)}};
}

/// Samples by a cubic B-spline, which blurs a little, but alike at any position. Interpolation
/// would pull every shift towards whole or half pixels. Returns how many of `most` it has set.
FOURCORNER_HD int spline_along(const Level& level, Spot at, Spot step, int most, float* out) {
  const bool is_inside = at.x >= 0 && at.y >= 0 && at.x < static_cast<float>(level.size.width) &&
                         at.y < static_cast<float>(level.size.height);
  if (!is_inside) {
    *out = NAN;
    return 1;
  }
  const auto x = static_cast<int>(at.x);
  const auto y = static_cast<int>(at.y);
  const Run<float> run(x, y, at - Spot{static_cast<float>(x), static_cast<float>(y)},
                       step - Spot{1, 0}, most == 1 ? 1 : algo::lesser(most, level.size.width - x));
  const float* const corner = level.at(run.x - 1, run.y - 1);
  const std::ptrdiff_t stride = level.stride;
  FOURCORNER_INDEPENDENT
  for (int i = 0; i < run.length; ++i) {
    const Spot share = run.share(static_cast<float>(i));
    out[i] = weighted(OneSample<float>{}, corner + i, 1, stride, spline_weights(share.x),
                      spline_weights(share.y));
  }
  return run.length;
}

FOURCORNER_HD float spline_at(const Level& level, Spot at) {
  float value = 0;
  spline_along(level, at, {1, 0}, 1, &value);
  return value;
}

/// Lays level `index` of the frame over the reference by each transform, one below the other.
template <class Executor>
void lay_over(Executor& executor, const Pyramid& frame, int index, const Affine* transforms,
              int count, Level out) {
  const Level from = frame.levels[index];
  draw_rows(executor, out, count, 4,
            [=] FOURCORNER_DEVICE(int which, int y, int begin, int end, float* row) {
              const BasicAffine<float> own = at_level(transforms[which], index);
              for (int x = begin; x < end;)
                x += spline_along(from, own({static_cast<float>(x), static_cast<float>(y)}),
                                  {own.xx, own.yx}, Executor::pixels_in_turn == 1 ? 1 : end - x,
                                  row + x);
            });
}

/// The sums for the mean and the variance of the usable pixels.
struct Spread {
  double count = 0;
  double sum = 0;
  double squares = 0;

  FOURCORNER_HD Spread operator+(Spread b) const {
    return {count + b.count, sum + b.sum, squares + b.squares};
  }
};

struct PartSpread {
  using Whole = Spread;

  float count = 0;
  float sum = 0;
  float squares = 0;

  FOURCORNER_HD PartSpread operator+(PartSpread b) const {
    return {count + b.count, sum + b.sum, squares + b.squares};
  }
  FOURCORNER_HD explicit operator Spread() const { return {count, sum, squares}; }
};

/// Takes brightness to a mean of 0 and a variance of 1. `scale` is 0 for a frame without detail.
struct Standard {
  Spread spread;
  float mean;
  float scale;

  FOURCORNER_HD float of(float value) const { return (value - mean) * scale; }
};

/// What is compared of a frame. The view has square pixels, and all its rows are of one moment.
struct View {
  filter::Holes holes;
  Plane<std::uint8_t> mask;
  Region region;
  Extent size;
  int field;  ///< It is -1 for a whole frame, and otherwise which rows it has: the even or the odd.
  const Box* lit;         ///< Nothing outside this counts, unless it is null.
  Grid<float> pattern{};  ///< It is taken off the brightness, unless its `data` is null.

  static Extent size_for(Region region, double pixel_width) {
    return {algo::greater(static_cast<int>(std::lround(region.width * pixel_width)), 1),
            region.height};
  }
  Affine to_frame() const {
    return {1.0 * region.width / size.width, 0, 1.0 * region.x, 0, 1, 1.0 * region.y};
  }
  bool is_plain() const { return field < 0 && size.width == region.width; }
  FOURCORNER_HD bool has(int x, int y) const {
    return !holes.at(x, y) && (mask.data == nullptr || mask(x, y) != 0) &&
           (lit == nullptr || lit->has(x, y));
  }
};

template <class Sample>
FOURCORNER_HD float brightness_at(const Plane<Sample>& in, bool is_color, const View& view, int x,
                                  int y) {
  const Sample* const pixel = &in(x, y);
  const auto sample = [=](int index) { return static_cast<float>(pixel[index]); };
  const float value =
      is_color ? 0.114F * sample(0) + 0.587F * sample(1) + 0.299F * sample(2) : sample(0);
  if (!view.has(x, y) || !std::isfinite(value)) return NAN;
  return view.pattern.data != nullptr ? value - view.pattern(x, y) : value;
}

template <class Executor, class Sample>
void load_brightness(Executor& executor, Plane<Sample> in, bool is_color, View view, Level out) {
  if (view.is_plain()) {
    return draw_levels(executor, out, 1, 2, [=] FOURCORNER_DEVICE(int, int column, int row) {
      return brightness_at(in, is_color, view, column + view.region.x, row + view.region.y);
    });
  }
  const float step = static_cast<float>(view.region.width) / static_cast<float>(view.size.width);
  draw_levels(executor, out, 1, 8, [=] FOURCORNER_DEVICE(int, int column, int row) {
    const float x = algo::clamp((static_cast<float>(column) + 0.5F) * step - 0.5F, 0.F,
                                static_cast<float>(view.region.width - 1));
    const int left = static_cast<int>(x);
    const auto along = [&](int y) {
      return algo::mix(
          brightness_at(in, is_color, view, view.region.x + left, y),
          brightness_at(in, is_color, view,
                        view.region.x + algo::lesser(left + 1, view.region.width - 1), y),
          x - static_cast<float>(left));
    };
    const int y = row + view.region.y;
    if (view.field < 0 || y % 2 == view.field) return along(y);
    return y > 0 && y + 1 < in.size.height ? (along(y - 1) + along(y + 1)) / 2 : NAN;
  });
}

/// A hot or dead pixel stands out from its neighbours by far more than they differ. No lens draws
/// that, and where they are all the same it is a single photon.
template <class Executor>
void drop_hot_pixels(Executor& executor, Level in, Level out) {
  draw_levels(executor, out, 1, 4, [=] FOURCORNER_DEVICE(int, int x, int y) {
    const float* const at = in.at(x, y);
    float low = FLT_MAX;
    float high = -FLT_MAX;
    FOURCORNER_UNROLL
    for (int i = 0; i < 9; ++i) {
      if (i == 4) continue;
      low = algo::lesser(low, at[(i / 3 - 1) * in.stride + i % 3 - 1]);
      high = algo::greater(high, at[(i / 3 - 1) * in.stride + i % 3 - 1]);
    }
    const float middle = (low + high) / 2;
    const float limit = high > low ? 6.5F * (high - low) : FLT_MAX;
    return std::abs(*at - middle) > limit ? middle : *at;
  });
}

/// Standardises the brightness, and smooths it, since the finest detail is mostly noise.
template <class Executor>
void standardise(Executor& executor, Level raw, Standard* standard, Level out) {
  // Single precision holds the squares only once a rough mean and scale are taken out.
  executor.reduce(
      raw.size,
      [=] FOURCORNER_DEVICE(int x, int y) {
        const float value = *raw.at(x, y);
        return std::isnan(value) ? PartSpread{} : PartSpread{1, value, std::abs(value)};
      },
      &standard->spread,
      [=] FOURCORNER_DEVICE() {
        const auto [count, sum, magnitudes] = standard->spread;
        standard->mean = static_cast<float>(sum / algo::greater(count, 1.0));
        standard->scale = magnitudes > 1e-32 * count ? static_cast<float>(count / magnitudes) : 0;
      });
  executor.reduce(
      raw.size,
      [=] FOURCORNER_DEVICE(int x, int y) {
        const float value = standard->of(*raw.at(x, y));
        return std::isnan(value) ? PartSpread{} : PartSpread{1, value, value * value};
      },
      &standard->spread,
      [=] FOURCORNER_DEVICE() {
        const Spread spread = standard->spread;
        const double mean = spread.sum / algo::greater(spread.count, 1.0);
        const double variance = spread.squares / algo::greater(spread.count, 1.0) - mean * mean;
        standard->scale *= variance > 1e-12 ? static_cast<float>(1 / std::sqrt(variance)) : 0;
      });
  draw_levels(
      executor, out, 1, 4,
      [=] FOURCORNER_DEVICE(int, int x, int y) {
        return standard->of(Blur<3>::mean(raw.at(x - 1, y - 1), raw.stride));
      },
      [=] FOURCORNER_DEVICE(int x, int y) {
        return standard->of(Blur<3>::mean_beside_holes(raw.at(x - 1, y - 1), raw.stride));
      });
}

}  // namespace fourcorner::motion
