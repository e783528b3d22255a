#pragma once

// The range that detection stretches to 8 bits: from the darkest value to the brightest, less the
// sensor's defects. One frame cannot tell a warm intruder from a bright subject, but a sequence
// can, since the intruder comes while the rest stays as it was.

#include "filter/frame_filter.hpp"
#include "filter/pixel_ops.hpp"

namespace fourcorner::filter {
namespace stretch {

/// What three pixels along a diagonal all reach. No cluster of two by two does, nor a bad line.
struct Solid {
  Summary values{};  ///< Its sum is that of the second differences' sizes, which measure the noise.
  double strays = 0;  ///< So many pixels lie outside the range that is held.

  FOURCORNER_HD Solid operator+(const Solid& other) const {
    return {values + other.values, strays + other.strays};
  }
};

FOURCORNER_HD double span_of(const Summary& range) {
  return algo::greater(range.high - range.low, 0.0);
}

template <class Executor, class Sample>
void measure_solid(Executor& executor, Plane<Sample> in, const Summary* held, Solid* solid) {
  executor.reduce(
      in.size,
      [=] FOURCORNER_DEVICE(int x, int y) {
        const auto at = [&](int step) {
          return in(algo::clamp(x, 1, in.size.width - 2) + step,
                    algo::clamp(y, 1, in.size.height - 2) + step);
        };
        const Sample before = at(-1);
        const Sample own = at(0);
        const Sample after = at(1);
        const bool strays = held != nullptr && (own < held->low || own > held->high);
        return Solid{{static_cast<double>(algo::greater(own, algo::greater(before, after))),
                      static_cast<double>(algo::lesser(own, algo::lesser(before, after))),
                      std::abs(before - 2.0 * own + after)},
                     strays ? 1.0 : 0.0};
      },
      solid);
}

/// `held` is null or has the range of the frame before, and `range` may be the same place.
template <class Executor, class Sample>
void measure_range(Executor& executor, Plane<Sample> in, const Solid* solid, const Summary* held,
                   Summary* own, Summary* range) {
  const auto pixels = static_cast<double>(in.size.area());
  executor.reduce(
      in.size,
      [=] FOURCORNER_DEVICE(int x, int y) {
        // Noise reaches four mean second differences, and the tip of a star twice its body.
        const Summary body = solid->values;
        const double reach = span_of(body) + 4 * body.sum / pixels;
        const double value = in(x, y);
        const bool is_defect =
            span_of(body) > 0 && (value < body.low - reach || value > body.high + reach);
        return is_defect ? Summary{} : Summary{value, value, 0};
      },
      own,
      [=] FOURCORNER_DEVICE() {
        // The frame before must have shown more than noise, and most of this one must still fit it.
        const bool is_intruded = held != nullptr && span_of(*held) > 8 * held->sum &&
                                 solid->strays < pixels / 2 &&
                                 span_of(*held + solid->values) > 1.2 * span_of(*held);
        *range = is_intruded ? *held : Summary{own->low, own->high, solid->values.sum / pixels};
      });
}

}  // namespace stretch

template <class Executor>
class DetectionRange {
 public:
  /// Only `low` and `high` of the result count.
  const Summary* measure(Executor& executor, Channel in, HeldRange held) {
    auto* const range = held.place != nullptr ? static_cast<Summary*>(held.place) : ranges_.data();
    const Summary* const before = held.is_filled || !held.calm.automatic() ? range : nullptr;
    if (!held.calm.automatic())
      fill(executor, Grid<Summary>{range, {1, 1}}, Summary{held.calm.low, held.calm.high, 0});
    if (in.size.width < 3 || in.size.height < 3) {
      summarise(executor, in, range);
      return range;
    }
    in.visit([&](auto plane) {
      stretch::measure_solid(executor, plane, before, solid_.data());
      stretch::measure_range(executor, plane, solid_.data(), before, ranges_.data() + 1, range);
    });
    return range;
  }

 private:
  static_assert(sizeof(Summary) <= HeldRange::bytes);
  Buffer<Executor, stretch::Solid> solid_{1};
  Buffer<Executor, Summary> ranges_{2};
};

}  // namespace fourcorner::filter
