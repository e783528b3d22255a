#pragma once

#include <variant>

#include "cpu/filter/fft_convolver.hpp"
#include "cpu/filter/separable_convolver.hpp"
#include "filter/operator.hpp"

namespace fourcorner::cpu {

class Executor;

/// Applies a gain by transforms, or by its kernel where that is the same and quicker.
template <class Real>
class Convolver {
 public:
  using Gain = algo::Grid<algo::Complex<Real>>;

  /// Keeps what it needs of `gain`, a half spectrum.
  Convolver(Executor& /*executor*/, const algo::Padding& padding, Gain gain, bool gain_is_real)
      : method_(choose(padding, gain, gain_is_real)) {}

  /// `in` and `out` are the first of `channels` interleaved ones.
  void apply(algo::Channel in, algo::Channel out, filter::Offset offset = {}, int channels = 1) {
    for (int i = 0; i < channels; ++i) {
      const auto added = static_cast<Real>(offset.value(i));
      std::visit([&](auto& method) { method.apply(in.next(i), out.next(i), added); }, method_);
    }
  }

 private:
  using Method = std::variant<FftConvolver<Real>, SeparableConvolver<Real>>;

  static Method choose(const algo::Padding& padding, Gain gain, bool gain_is_real) {
    if (const auto kernel = find_separable_kernel(gain, padding.padded))
      return SeparableConvolver<Real>(padding, *kernel);
    return FftConvolver<Real>(padding, gain, gain_is_real);
  }

  Method method_;
};

}  // namespace fourcorner::cpu
