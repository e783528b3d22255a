#pragma once

// Finding the pixels that are not data, and putting them back after filtering.

#include "filter/hole_rule.hpp"
#include "filter/pixel_ops.hpp"

namespace fourcorner::filter {

/// Neighbouring channels that share their holes: the colours, or one band.
struct ChannelGroup {
  int first;
  int count;
};

/// Counts the samples that are neither holes nor numbers of at most `largest`.
template <class Executor, class Sample>
void count_non_finite(Executor& executor, Plane<Sample> in, HoleRule rule, Sample largest,
                      std::uint32_t* count) {
  executor.reduce(
      in.size,
      [=] FOURCORNER_DEVICE(int x, int y) {
        const Sample value = in(x, y);
        if (value > algo::highest_negative_fill && value < algo::lowest_positive_fill) return 0U;
        if (value == rule.value) return 0U;
        if (std::isnan(value) || (rule.has_fills && algo::is_fill_value(value)))
          return rule.by_nan ? 0U : 1U;
        return std::abs(value) <= largest ? 0U : 1U;
      },
      count);
}

template <class Executor>
void count_visible(Executor& executor, Channel alpha, int* count) {
  executor.reduce(
      alpha.size, [=] FOURCORNER_DEVICE(int x, int y) { return load(alpha, x, y) != 0 ? 1 : 0; },
      count);
}

/// A colour is a hole if any of its samples is NaN or a fill value, or if all have the no-data
/// value. Of bands, one is enough. An alpha that is 0 all over is only padding, as in a screen
/// capture.
template <class Executor>
void mark_holes(Executor& executor, const Image& image, ChannelGroup group, HoleRule rule,
                Grid<std::uint8_t> marks, int* visible, int* count) {
  const Channel first = image.channel(0);
  if (rule.alpha >= 0) count_visible(executor, first.next(rule.alpha), visible);
  executor.reduce(
      image.size,
      [=] FOURCORNER_DEVICE(int x, int y) {
        bool is_hole = rule.alpha >= 0 && *visible != 0 && load(first.next(rule.alpha), x, y) == 0;
        bool all_no_data = true;
        for (int i = 0; i < group.count; ++i) {
          const double value = load(first.next(group.first + i), x, y);
          is_hole = is_hole || std::isnan(value) ||
                    (rule.has_fills && algo::is_fill_value(value)) ||
                    (rule.of_bands && value == rule.value);
          all_no_data = all_no_data && value == rule.value;
        }
        return int{marks(x, y) = is_hole || all_no_data ? 1 : 0};
      },
      count);
}

/// The nearest other value that a sample can hold.
FOURCORNER_HD double beside(double value, algo::Depth depth) {
  if (depth == algo::Depth::f32)
    return std::nextafter(static_cast<float>(value), value > 0 ? 0.F : 1.F);
  if (depth == algo::Depth::f64) return std::nextafter(value, value > 0 ? 0.0 : 1.0);
  return value > 0 ? value - 1 : 1;
}

/// Gives holes their own samples again. A pixel that filtering took to the no-data value would pass
/// for a hole, so it moves one step.
template <class Executor>
void restore_holes(Executor& executor, Channel in, int count, Holes holes, double no_data,
                   Channel out) {
  executor.for_each(in.size, [=] FOURCORNER_DEVICE(int x, int y) {
    if (holes.at(x, y)) {
      for (int i = 0; i < count; ++i) store(out.next(i), x, y, load(in.next(i), x, y));
      return;
    }
    if (std::isnan(no_data)) return;
    for (int i = 0; i < count; ++i) {
      if (load(out.next(i), x, y) != no_data) return;
    }
    for (int i = 0; i < count; ++i) store(out.next(i), x, y, beside(no_data, out.depth));
  });
}

/// The part of the settings' region that lies within an image.
inline Region region_within(Region region, Extent size) {
  if (region.whole()) return {0, 0, size.width, size.height};
  return {region.x, region.y, algo::lesser(region.width, size.width - region.x),
          algo::lesser(region.height, size.height - region.y)};
}

/// Keeps what `given` allows, if there is one, within the region and clear of holes.
template <class Executor>
void draw_detection_mask(Executor& executor, Plane<std::uint8_t> given, Region region, Holes holes,
                         const int* hole_count, Plane<std::uint8_t> mask) {
  executor.for_each(mask.size, [=] FOURCORNER_DEVICE(int x, int y) {
    // The radius of FAST's ring, and a pixel that the rim may have darkened.
    constexpr int reach = 4;
    bool allowed = (given.data == nullptr || given(x, y) != 0) && x >= region.x && y >= region.y &&
                   x < region.x + region.width && y < region.y + region.height;
    if (allowed && holes.marks.data != nullptr && *hole_count != 0) {
      const int left = algo::greater(x - reach, 0);
      const int right = algo::lesser(x + reach, mask.size.width - 1);
      int near = 0;
      for (int v = algo::greater(y - reach, 0); v <= y + reach && v < mask.size.height; ++v) {
        for (int u = left; u <= right; ++u) near |= holes.marks(u, v);
      }
      allowed = near == 0;
    }
    mask(x, y) = allowed ? 255 : 0;
  });
}

}  // namespace fourcorner::filter
