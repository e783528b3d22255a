#pragma once

// Counts the samples that an integer type cuts off.

#include "algo/atomics.hpp"
#include "algo/image_view.hpp"
#include "algo/pixel.hpp"

namespace fourcorner::algo {

/// Bands of rows count on cache lines of their own, so that threads rarely meet.
struct ClipCounts {
  static constexpr int bands = 16;
  int counts[bands][16];

  FOURCORNER_HD void add(int y, int samples) { add_to(counts[y / 32 % bands][0], samples); }
  std::int64_t total() const {
    std::int64_t sum = 0;
    for (const auto& band : counts) sum += band[0];
    return sum;
  }
};

/// Whether the value rounds to a number that the type does not have.
template <class Sample, class Value>
FOURCORNER_HD bool is_clipped(Value value) {
  if constexpr (std::is_integral_v<Sample> && std::is_floating_point_v<Value>) {
    return value < Value{-0.5} || value >= (sizeof(Sample) == 1 ? Value{255.5} : Value{65535.5});
  } else {
    return false;
  }
}

/// Rounds a value into a plane, and counts it if that asks for it.
template <class Sample, class Value>
FOURCORNER_HD void put_rounded(const Plane<Sample>& out, int x, int y, Value value) {
  out(x, y) = to_sample<Sample>(value);
  if (out.clipped != nullptr && is_clipped<Sample>(value)) out.clipped->add(y, 1);
}

}  // namespace fourcorner::algo
