#pragma once

#include <vector>

#include "cuda/runtime/buffer.hpp"
#include "cuda/runtime/stream.hpp"
#include "fourcorner/fft_options.hpp"

namespace fourcorner::gpu {

struct FftShape {
  FftKind kind;
  bool is_double;
  std::vector<long long> lengths;  ///< The outermost comes first. The arrays are dense.
  long long batch = 1;
  bool operator==(const FftShape&) const = default;
};

enum class WorkArea { own, lent };

/// Owns an unscaled cuFFT plan and its work area. It runs on one stream, which must outlive it.
class CufftPlan {
 public:
  CufftPlan(FftShape shape, const Stream& stream, WorkArea area = WorkArea::own);
  /// Synchronises the stream.
  ~CufftPlan();
  CufftPlan(const CufftPlan&) = delete;
  CufftPlan& operator=(const CufftPlan&) = delete;

  std::size_t work_bytes() const { return work_bytes_; }
  void lend(void* work_area) const;
  /// Plans on one stream never run at once, so it takes that area, or puts a larger in its place.
  void share(std::weak_ptr<DeviceBuffer<std::byte>>& work_area);

  /// `complex_to_real` overwrites its input.
  void execute(void* in, void* out) const { run(in, out, direction_); }
  /// Runs the inverse of a complex `forward` plan.
  void execute_backwards(void* in, void* out) const { run(in, out, CUFFT_INVERSE); }

 private:
  explicit CufftPlan(const Stream& stream);
  void run(void* in, void* out, int direction) const;

  const Stream& stream_;
  mutable cudaStream_t bound_ = nullptr;  ///< It follows `stream_` on its detours.
  cufftHandle handle_ = 0;
  std::size_t work_bytes_ = 0;
  std::shared_ptr<DeviceBuffer<std::byte>> shared_area_;
  int direction_ = CUFFT_FORWARD;
};

}  // namespace fourcorner::gpu
