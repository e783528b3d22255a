#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define FOURCORNER_HD __host__ __device__ __forceinline__
#define FOURCORNER_DEVICE __device__
#define FOURCORNER_INLINE
#else
#define FOURCORNER_HD inline __attribute__((always_inline))
#define FOURCORNER_DEVICE
// This marks a lambda that returns a vector, which a call would pass in other registers.
#define FOURCORNER_INLINE __attribute__((always_inline))
#endif

#if defined(__CUDA_ARCH__)
#define FOURCORNER_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define FOURCORNER_UNROLL
#else
#define FOURCORNER_UNROLL _Pragma("GCC unroll 16")
#endif

// This marks a loop whose iterations are independent, so that it can use vectors without a check.
#if defined(__CUDACC__) || defined(__clang__)
#define FOURCORNER_INDEPENDENT
#else
#define FOURCORNER_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace fourcorner::algo {

inline constexpr double pi = 3.14159265358979323846;

struct Extent {
  int width = 0;
  int height = 0;

  FOURCORNER_HD std::size_t area() const { return std::size_t{1} * width * height; }
  bool operator==(const Extent&) const = default;
};

template <class T>
FOURCORNER_HD constexpr T square(T value) {
  return value * value;
}

// These take values, unlike std::min and std::max, so that device code can pass constants.
template <class T>
FOURCORNER_HD constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
FOURCORNER_HD constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

template <class T>
FOURCORNER_HD constexpr T clamp(T value, T low, T high) {
  return lesser(greater(value, low), high);
}

/// Returns `a` for a `share` of 0, and `b` for 1.
template <class T>
FOURCORNER_HD constexpr T mix(T a, T b, T share) {
  return a + (b - a) * share;
}

/// Divides to within two units in the last place. A GPU's exact division branches, which keeps a
/// loop's loads from running ahead.
FOURCORNER_HD float quotient(float a, float b) {
#ifdef __CUDA_ARCH__
  return __fdividef(a, b);
#else
  return a / b;
#endif
}

/// Returns 0 up to `low` and 1 from `high` on, and is linear in between.
FOURCORNER_HD constexpr float ramp(float value, float low, float high) {
  return clamp((value - low) / (high - low), 0.F, 1.F);
}

template <class T>
FOURCORNER_HD constexpr T ceil_div(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
FOURCORNER_HD constexpr T round_up(T value, T multiple) {
  return ceil_div(value, multiple) * multiple;
}

/// Returns the remainder in [0, period), also of negative values.
FOURCORNER_HD constexpr int modulo(int value, int period) {
  const int remainder = value % period;
  return remainder < 0 ? remainder + period : remainder;
}

/// Equals `modulo`, but is quicker for values that are mostly in range already.
FOURCORNER_HD constexpr int wrap_index(int value, int period) {
  return value >= 0 && value < period ? value : modulo(value, period);
}

/// It is laid out like FFTW's and cuFFT's complex types.
template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real re;
  Real im;

  FOURCORNER_HD Complex operator+(Complex b) const { return {re + b.re, im + b.im}; }
  FOURCORNER_HD Complex operator-(Complex b) const { return {re - b.re, im - b.im}; }
  FOURCORNER_HD Complex operator*(Real b) const { return {re * b, im * b}; }
  FOURCORNER_HD Complex operator*(Complex b) const {
    return {re * b.re - im * b.im, re * b.im + im * b.re};
  }
  FOURCORNER_HD Complex conjugate() const { return {re, -im}; }
  FOURCORNER_HD Real power() const { return re * re + im * im; }
};

/// Returns exp(2 pi i turns). Whole turns come off in double, so that far pixels keep their phase.
FOURCORNER_HD Complex<float> phasor(double turns) {
  const auto angle = static_cast<float>(2 * pi * (turns - std::rint(turns)));
  return {std::cos(angle), std::sin(angle)};
}

}  // namespace fourcorner::algo
