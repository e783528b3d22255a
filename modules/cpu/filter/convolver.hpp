#pragma once

#include <memory>

#include "algo/border.hpp"
#include "cpu/filter/separable_kernel.hpp"
#include "filter/operator.hpp"

namespace fourcorner::cpu {

class Executor;

/// Filters one channel, and adds a constant to the result.
template <class Real>
class ConvolutionMethod {
 public:
  virtual ~ConvolutionMethod() = default;
  virtual void apply(algo::Channel in, algo::Channel out, Real added) = 0;
};

/// Applies a gain by transforms, or by its kernel where that is the same and quicker.
template <class Real>
class Convolver {
 public:
  using Gain = algo::Grid<algo::Complex<Real>>;

  /// Keeps what it needs of `gain`, a half spectrum.
  Convolver(Executor& /*executor*/, const algo::Padding& padding, Gain gain, bool gain_is_real) {
    const auto kernel = find_separable_kernel(gain, padding.padded);
    method_ = kernel ? by_kernel(padding, *kernel) : by_transforms(padding, gain, gain_is_real);
  }

  /// `in` and `out` are the first of `channels` interleaved ones.
  void apply(algo::Channel in, algo::Channel out, filter::Offset offset = {}, int channels = 1) {
    for (int i = 0; i < channels; ++i)
      method_->apply(in.next(i), out.next(i), static_cast<Real>(offset.value(i)));
  }

 private:
  using Method = std::unique_ptr<ConvolutionMethod<Real>>;

  // These are defined in separable_convolver.cpp and fft_convolver.cpp.
  static Method by_kernel(const algo::Padding& padding, const SeparableKernel& kernel);
  static Method by_transforms(const algo::Padding& padding, Gain gain, bool gain_is_real);

  Method method_;
};

}  // namespace fourcorner::cpu
