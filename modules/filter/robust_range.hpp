#pragma once

// The range that holds the bulk of a picture. A hot pixel or a saturated star lies outside it, and
// so does not make everything else look faint.

#include "filter/pixel_ops.hpp"

namespace fourcorner::filter {

/// Maps an image's values so that their mean is 0 and their range is 1, whatever their units.
struct UnitScale {
  double mean;
  float range;
  float inverse_range;  ///< 0 for a flat image.
  float low;            ///< The darkest value, once mapped.
  float rough_mean;
  float rest_of_mean;

  /// Of the range from `darkest` to `brightest`.
  static FOURCORNER_HD UnitScale of(double darkest, double mean, double brightest) {
    const double range = brightest - darkest;
    const double inverse = range > 1e-30 && range < 1e37 ? 1 / range : 0;
    return {mean,
            inverse > 0 ? static_cast<float>(range) : 0,
            static_cast<float>(inverse),
            static_cast<float>((darkest - mean) * inverse),
            static_cast<float>(mean),
            static_cast<float>(mean - static_cast<float>(mean))};
  }
  template <class Sample>
  FOURCORNER_HD float map(Sample value) const {
    if constexpr (std::is_same_v<Sample, double>) {
      return static_cast<float>((value - mean) * inverse_range);
    } else {
      return (static_cast<float>(value) - rough_mean - rest_of_mean) * inverse_range;
    }
  }
};

/// Of the pixels that count: their offsets and their distances from the mean of all.
struct Spread {
  double count = 0;
  double sum = 0;
  double distance = 0;

  FOURCORNER_HD Spread operator+(const Spread& b) const {
    return {count + b.count, sum + b.sum, distance + b.distance};
  }
};

template <class Real>
struct PartSpread {
  using Whole = Spread;

  Real count = 0;
  Real sum = 0;
  Real distance = 0;

  FOURCORNER_HD PartSpread operator+(const PartSpread& b) const {
    return {count + b.count, sum + b.sum, distance + b.distance};
  }
  FOURCORNER_HD explicit operator Spread() const { return {count, sum, distance}; }
};

template <class Executor, class Sample>
void scale_to_bulk(Executor& executor, Plane<Sample> in, Holes skipped, const Summary* summary,
                   RealFor<Sample>* middle, Spread* spread, UnitScale* scale) {
  using Real = RealFor<Sample>;
  const double share = 1 / static_cast<double>(in.size.area());
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
    *middle = static_cast<Real>(summary->sum * share);
  });
  executor.reduce(
      in.size,
      [=] FOURCORNER_DEVICE(int x, int y) {
        const Real offset = in(x, y) - *middle;
        return skipped.at(x, y) ? PartSpread<Real>{}
                                : PartSpread<Real>{1, offset, std::abs(offset)};
      },
      spread,
      [=] FOURCORNER_DEVICE() {
        const double count = algo::greater(spread->count, 1.0);
        const double mean = spread->count > 0 ? *middle + spread->sum / count : 0;
        const double reach = 12 * spread->distance / count;
        *scale = UnitScale::of(algo::greater(summary->low, mean - reach), mean,
                               algo::lesser(summary->high, mean + reach));
      });
}

template <class Executor>
class RobustRange {
 public:
  void measure(Executor& executor, Channel in, Holes skipped) {
    summarise(executor, in, summary_.data());
    measure_again(executor, in, skipped);
  }

  /// For the same image, with other pixels skipped.
  void measure_again(Executor& executor, Channel in, Holes skipped) {
    in.visit([&](auto plane) {
      using Real = RealFor<std::remove_pointer_t<decltype(plane.data)>>;
      scale_to_bulk(executor, plane, skipped, summary_.data(),
                    reinterpret_cast<Real*>(middle_.data()), spread_.data(), scale_.data());
    });
  }

  const UnitScale* scale() const { return scale_.data(); }

 private:
  Buffer<Executor, Summary> summary_{1};
  Buffer<Executor, std::byte> middle_{sizeof(double)};  ///< The mean of all, as a `RealFor`.
  Buffer<Executor, Spread> spread_{1};
  Buffer<Executor, UnitScale> scale_{1};
};

}  // namespace fourcorner::filter
