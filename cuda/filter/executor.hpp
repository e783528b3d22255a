#pragma once

#include <array>
#include <memory>

#include "core/lru_cache.hpp"
#include "cuda/fft/cufft_plan.hpp"
#include "cuda/filter/convolver.hpp"
#include "cuda/runtime/buffer.hpp"
#include "cuda/runtime/graph.hpp"

namespace fourcorner::gpu {

/// The flags of the `unless_zero` calls that a kernel is within.
struct Gates {
  std::array<const int*, 3> flags{};
  std::size_t count = 0;
};

template <class Real>
class RealFft;
class TileFft;
struct Strip;
struct Team;
class VolumeConvolver;

/// Runs the shared filters as kernels on one stream; filter/operator.hpp has the contract.
/// The templates are defined in executor.cuh, denoise_lanes.cu and motion/frame_motion.cu.
class Executor {
 public:
  template <class T>
  using Buffer = DeviceBuffer<T>;
  template <class Real>
  using Convolver = gpu::Convolver<Real>;
  template <class Real>
  using RealFft = gpu::RealFft<Real>;
  using TileFft = gpu::TileFft;
  using Strip = gpu::Strip;
  using Team = gpu::Team;
  using VolumeConvolver = gpu::VolumeConvolver;
  static constexpr int pixels_in_turn = 1;

  explicit Executor(const Stream& stream) : stream_(stream) {}

  const Stream& stream() const { return stream_; }

  template <class Action>
  void for_each(algo::Extent size, Action action);
  template <class Action>
  void for_each(algo::Extent size, int /*cost*/, Action action) {
    for_each(size, action);
  }
  template <class Action>
  void for_each_run(algo::Extent size, int /*cost*/, Action action) {
    for_each(size, action);
  }
  template <class Term, class Total, class Then = filter::DoNothing>
  void reduce(algo::Extent size, Term term, Total* total, Then then = {});
  template <class Term, class Total, class Then = filter::DoNothing>
  void reduce_each(const int* count, int max_count, algo::Extent size, Term term, Total* totals,
                   Then then = {});
  template <class Action>
  void for_each_patch(int count, Action action);
  template <class... Job>
  void in_lanes(Job... job);
  template <class Test>
  void list_where(const std::uint32_t* count, int max_count, Test test, int* list, int* listed);
  void row_quartiles(algo::Grid<float> values, filter::Quartiles* quartiles);
  void to_grey(const algo::Image& color, const algo::Image& grey);

  /// Reading the flag would make the host wait, so the work is queued, and each kernel reads it. A
  /// graph skips all of them at once.
  template <class Work>
  void unless_zero(const int* flag, Work work) {
    struct Restore {
      Gates& gates;
      Gates before;
      ~Restore() { gates = before; }
    } const restore{gates_, gates_};
    gates_.flags.at(gates_.count++) = flag;
    record_branch(stream_, flag, work);
  }

  /// Synchronises the stream.
  template <class T>
  Buffer<T> upload(const std::vector<T>& values) {
    Buffer<T> buffer(values.size());
    FOURCORNER_CHECK(cudaMemcpyAsync(buffer.data(), values.data(), values.size() * sizeof(T),
                                     cudaMemcpyDefault, stream_.get()));
    stream_.synchronize();
    return buffer;
  }

  void copy(const float* from, float* to, std::size_t count) const {
    stream_.copy(from, to, count * sizeof(float));
    wait();
  }
  void wait() const { stream_.synchronize(); }

  /// Plans are cached, because one takes milliseconds to make and new settings rarely resize it.
  std::shared_ptr<CufftPlan> plan(const FftShape& shape) {
    std::size_t points = shape.batch;
    for (const long long length : shape.lengths) points *= length;
    return plans_.get(shape, points, [&] {
      const auto made = std::make_shared<CufftPlan>(shape, stream_, WorkArea::lent);
      made->share(work_area_);
      return made;
    });
  }

 private:
  const Stream& stream_;
  LruCache<FftShape, CufftPlan> plans_{16, std::size_t{1} << 26};
  std::weak_ptr<DeviceBuffer<std::byte>> work_area_;
  DeviceBuffer<std::byte> partial_totals_;
  DeviceBuffer<int> finished_blocks_;  ///< Each sum has a count, which is 0 between kernels.
  Gates gates_;
};

/// Unscaled 2D transforms on an executor's stream.
template <class Real>
class RealFft {
 public:
  RealFft(Executor& executor, algo::Extent size)
      : forward_(plan(executor, FftKind::real_to_complex, size)),
        inverse_(plan(executor, FftKind::complex_to_real, size)) {}

  void forward(Real* in, algo::Complex<Real>* out) { forward_->execute(in, out); }
  /// Overwrites its input.
  void inverse(algo::Complex<Real>* in, Real* out) { inverse_->execute(in, out); }

 private:
  static std::shared_ptr<CufftPlan> plan(Executor& executor, FftKind kind, algo::Extent size) {
    return executor.plan({kind, std::is_same_v<Real, double>, {size.height, size.width}});
  }

  std::shared_ptr<CufftPlan> forward_;
  std::shared_ptr<CufftPlan> inverse_;
};

/// The forward transforms of square tiles that lie one below the other.
class TileFft {
 public:
  TileFft(Executor& executor, int side, int count)
      : plan_(executor.plan({FftKind::real_to_complex, false, {side, side}, count})) {}

  void forward(float* in, algo::Complex<float>* out) const { plan_->execute(in, out); }

 private:
  std::shared_ptr<CufftPlan> plan_;
};

}  // namespace fourcorner::gpu
