#pragma once

#include <memory>

#include "fft/cufft_plan.hpp"
#include "filter/convolver.hpp"
#include "fourcorner/core/lru_cache.hpp"
#include "runtime/buffer.hpp"

namespace fourcorner::gpu {

/// Runs the shared filters as kernels on one stream; fourcorner/filter/stage.hpp has the contract.
/// The templates are defined in executor.cuh.
class Executor {
 public:
  template <class T>
  using Buffer = DeviceBuffer<T>;
  template <class Real>
  using Convolver = gpu::Convolver<Real>;

  explicit Executor(const Stream& stream) : stream_(stream) {}

  const Stream& stream() const { return stream_; }

  template <class Action>
  void for_each(algo::Extent size, Action action);
  template <class Term, class Total>
  void reduce(algo::Extent size, Term term, Total* total);
  void to_grey(const algo::Image& color, const algo::Image& grey);

  /// Cached, because a plan takes milliseconds to make and new settings rarely change its size.
  std::shared_ptr<CufftPlan> plan(const FftShape& shape) {
    std::size_t points = shape.batch;
    for (const long long length : shape.lengths) points *= length;
    return plans_.get(shape, points, [&] { return std::make_shared<CufftPlan>(shape, stream_); });
  }

 private:
  const Stream& stream_;
  LruCache<FftShape, CufftPlan> plans_{16, std::size_t{1} << 26};
  DeviceBuffer<std::byte> partial_totals_;
};

}  // namespace fourcorner::gpu
