#include "cpu/filter/weighted_sum.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/filter/weighted_sum.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fourcorner::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Real>
HWY_INLINE void sum_lines(std::span<const Real> taps, const Real* const* lines, int width,
                          Real* out) {
  // Four running sums hide the latency of each addition.
  const hn::CappedTag<Real, weighted_sum_block / 4 / sizeof(Real)> tag;
  const auto lanes = static_cast<int>(hn::Lanes(tag));
  for (int x = 0; x < width; x += 4 * lanes) {
    auto sum0 = hn::Zero(tag);
    auto sum1 = sum0;
    auto sum2 = sum0;
    auto sum3 = sum0;
    // Small taps come first, which rounds least.
    for (auto k = std::ssize(taps) - 1; k >= 0; --k) {
      const auto tap = hn::Set(tag, k == 0 ? taps[0] / 2 : taps[k]);
      const auto pair = [&](int at) HWY_ATTR {
        return hn::Add(hn::LoadU(tag, lines[-k] + at), hn::LoadU(tag, lines[k] + at));
      };
      sum0 = hn::MulAdd(tap, pair(x), sum0);
      sum1 = hn::MulAdd(tap, pair(x + lanes), sum1);
      sum2 = hn::MulAdd(tap, pair(x + 2 * lanes), sum2);
      sum3 = hn::MulAdd(tap, pair(x + 3 * lanes), sum3);
    }
    hn::StoreU(sum0, tag, out + x);
    hn::StoreU(sum1, tag, out + x + lanes);
    hn::StoreU(sum2, tag, out + x + 2 * lanes);
    hn::StoreU(sum3, tag, out + x + 3 * lanes);
  }
}

void sum_floats(std::span<const float> taps, const float* const* lines, int width, float* out) {
  sum_lines(taps, lines, width, out);
}

void sum_doubles(std::span<const double> taps, const double* const* lines, int width, double* out) {
  sum_lines(taps, lines, width, out);
}

}  // namespace fourcorner::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fourcorner::cpu {

HWY_EXPORT(sum_floats);
HWY_EXPORT(sum_doubles);

void weighted_sum(std::span<const float> taps, const float* const* lines, int width, float* out) {
  HWY_DYNAMIC_DISPATCH(sum_floats)(taps, lines, width, out);
}

void weighted_sum(std::span<const double> taps, const double* const* lines, int width,
                  double* out) {
  HWY_DYNAMIC_DISPATCH(sum_doubles)(taps, lines, width, out);
}

}  // namespace fourcorner::cpu
#endif
