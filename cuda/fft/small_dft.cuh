#pragma once

// Transforms of up to 16 values in one thread's registers, for kernels that do a gain between a
// transform and its inverse. Every loop unrolls, so the roots become constants.

#include <vector>

#include "algo/basics.hpp"

namespace fourcorner::gpu {

using Bin = algo::Complex<float>;

/// Holds the cos and sin of 2 pi k / Length.
template <int Length>
struct UnitRoots {
  FOURCORNER_HD constexpr UnitRoots() {
    for (int k = 0; k < Length; ++k) {
      cos[k] = cosine(2 * algo::pi * k / Length);
      sin[k] = cosine(2 * algo::pi * k / Length - algo::pi / 2);
    }
  }

  /// std::cos is not constexpr.
  static FOURCORNER_HD constexpr float cosine(double angle) {
    double sum = 1;
    double term = 1;
    for (int i = 2; i < 48; i += 2) sum += term *= -angle * angle / (i * (i - 1));
    return static_cast<float>(sum);
  }

  float cos[Length]{};
  float sin[Length]{};
};

/// Rotates the value by k / Length of a turn: clockwise, unless `Inverse`.
template <int Length, bool Inverse>
__device__ __forceinline__ Bin turned(Bin value, int k) {
  constexpr UnitRoots<Length> roots;
  if (k == 0) return value;
  if (2 * k == Length) return {-value.re, -value.im};
  if (4 * k == Length) return Inverse ? Bin{-value.im, value.re} : Bin{value.im, -value.re};
  return value * Bin{roots.cos[k], Inverse ? roots.sin[k] : -roots.sin[k]};
}

/// Opposite frequencies share their products.
template <int Length, bool Inverse>
__device__ __forceinline__ void odd_dft(Bin (&v)[Length]) {
  constexpr UnitRoots<Length> roots;
  constexpr int half = Length / 2;
  const Bin first = v[0];
  Bin sums[half];
  Bin differences[half];
  FOURCORNER_UNROLL
  for (int i = 1; i <= half; ++i) {
    sums[i - 1] = v[i] + v[Length - i];
    differences[i - 1] = v[i] - v[Length - i];
    v[0] = v[0] + sums[i - 1];
  }
  FOURCORNER_UNROLL
  for (int k = 1; k <= half; ++k) {
    Bin even = first + sums[0] * roots.cos[k];
    Bin odd = differences[0] * roots.sin[k];
    FOURCORNER_UNROLL
    for (int i = 2; i <= half; ++i) {
      even = even + sums[i - 1] * roots.cos[i * k % Length];
      odd = odd + differences[i - 1] * roots.sin[i * k % Length];
    }
    v[k] = even + turned<4, Inverse>(odd, 1);
    v[Length - k] = even - turned<4, Inverse>(odd, 1);
  }
}

/// Transforms in place. The result is unscaled, and in natural order.
template <int Length, bool Inverse>
__device__ __forceinline__ void small_dft(Bin (&v)[Length]) {
  if constexpr (Length == 2) {
    const Bin difference = v[0] - v[1];
    v[0] = v[0] + v[1];
    v[1] = difference;
  } else if constexpr (Length == 3 || Length == 5 || Length == 7) {
    odd_dft<Length, Inverse>(v);
  } else {
    constexpr int parts = Length % 4 == 0 && Length > 4 ? 4 : Length % 2 == 0 ? 2 : 3;
    constexpr int each = Length / parts;
    static_assert(parts * each == Length);
    Bin spectra[parts][each];
    FOURCORNER_UNROLL
    for (int part = 0; part < parts; ++part) {
      FOURCORNER_UNROLL
      for (int i = 0; i < each; ++i) spectra[part][i] = v[i * parts + part];
      small_dft<each, Inverse>(spectra[part]);
    }
    FOURCORNER_UNROLL
    for (int k = 0; k < each; ++k) {
      Bin across[parts];
      FOURCORNER_UNROLL
      for (int part = 0; part < parts; ++part)
        across[part] = turned<Length, Inverse>(spectra[part][k], part * k);
      small_dft<parts, Inverse>(across);
      FOURCORNER_UNROLL
      for (int part = 0; part < parts; ++part) v[k + part * each] = across[part];
    }
  }
}

/// Returns exp(-2 pi i k / length), for the stages between small transforms.
inline std::vector<Bin> roots_of_unity(int length) {
  std::vector<Bin> roots(length);
  for (int k = 0; k < length; ++k) {
    const double angle = -2 * algo::pi * k / length;
    roots[k] = {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))};
  }
  return roots;
}

}  // namespace fourcorner::gpu
