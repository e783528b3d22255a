#include "cuda/backend.hpp"
#include "cuda/fft/cufft_plan.hpp"
#include "cuda/runtime/buffer.hpp"
#include "cuda/runtime/scopes.hpp"

namespace fourcorner::gpu {
namespace {

class CufftBackend : public FftBackend {
 public:
  CufftBackend(int device, const FftOptions& options)
      : device_(device),
        host_(fft_buffer_bytes(options)),
        input_(host_.size()),
        output_(host_.size()),
        plan_({options.kind,
               options.precision == Precision::float64,
               {options.shape.begin(), options.shape.end()},
               options.batch},
              stream_) {}

  void* input() override { return host_.data(); }
  void* output() override { return host_.data(); }

  void run() override {
    const DeviceScope scope(device_);
    stream_.copy(host_.data(), input_.data(), host_.size());
    plan_.execute(input_.data(), output_.data());
    stream_.copy(output_.data(), host_.data(), host_.size());
    stream_.synchronize();
  }

 private:
  int device_;
  Stream stream_;
  PinnedBuffer<std::byte> host_;
  DeviceBuffer<std::byte> input_;
  DeviceBuffer<std::byte> output_;
  CufftPlan plan_;
};

}  // namespace

std::unique_ptr<FftBackend> make_fft_backend(const FftOptions& options) {
  usable_gpu(options.device);
  return std::make_unique<OnDevice<CufftBackend>>(options.device, options);
}

}  // namespace fourcorner::gpu
