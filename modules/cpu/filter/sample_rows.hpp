#pragma once

// Loops over one channel of an interleaved row, written so that they vectorise.

#include <type_traits>

#include "algo/clipping.hpp"

namespace fourcorner::cpu {

/// Calls `loop` with the stride as a constant for grey and BGR.
template <class Loop>
void with_stride(int stride, Loop loop) {
  if (stride == 1) return loop(std::integral_constant<int, 1>());
  if (stride == 3) return loop(std::integral_constant<int, 3>());
  loop(stride);
}

/// Rounds `value(x)` into row `y`. `spare` has room for a row of samples, and overlaps no value.
template <class Sample, class Value>
void store_row(algo::Plane<Sample> out, int y, void* spare, Value value) {
  const int width = out.size.width;
  if (out.clipped != nullptr) {
    int clipped = 0;
    for (int x = 0; x < width; ++x) clipped += algo::is_clipped<Sample>(value(x)) ? 1 : 0;
    if (clipped > 0) out.clipped->add(y, clipped);
  }
  // Rounding into a row of its own vectorises, even for one channel of several.
  Sample* __restrict const row = out.pixel_stride == 1 ? out.row(y) : static_cast<Sample*>(spare);
  for (int x = 0; x < width; ++x) row[x] = algo::to_sample<Sample>(value(x));
  if (out.pixel_stride == 1) return;
  Sample* __restrict const strided = out.row(y);
  with_stride(out.pixel_stride, [=](auto stride) {
#pragma GCC unroll 8
    for (int x = 0; x < width; ++x) strided[x * stride] = row[x];
  });
}

}  // namespace fourcorner::cpu
