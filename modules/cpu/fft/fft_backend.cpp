#include "cpu/backend.hpp"
#include "cpu/fft/fftw_plan.hpp"
#include "cpu/runtime/buffer.hpp"
#include "cpu/runtime/parallel.hpp"

namespace fourcorner::cpu {
namespace {

template <class Real>
class FftwBackend final : public FftBackend {
 public:
  FftwBackend(const FftOptions& options, std::size_t bytes)
      : input_(bytes),
        output_(bytes),
        plan_(options.kind, options.shape, options.batch, input_.data(), output_.data(),
              threads_for(bytes / sizeof(Real))) {}

  void* input() override { return input_.data(); }
  void* output() override { return output_.data(); }
  void run() override { plan_.execute(input(), output()); }

 private:
  Buffer<std::byte> input_;
  Buffer<std::byte> output_;
  FftwPlan<Real> plan_;
};

}  // namespace

std::unique_ptr<FftBackend> make_fft_backend(const FftOptions& options) {
  const std::size_t bytes = fft_buffer_bytes(options);
  if (options.precision == Precision::float64)
    return std::make_unique<FftwBackend<double>>(options, bytes);
  return std::make_unique<FftwBackend<float>>(options, bytes);
}

}  // namespace fourcorner::cpu
