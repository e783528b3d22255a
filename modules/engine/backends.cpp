#include "engine/backends.hpp"

#include <fmt/format.h>

#include "cpu/backend.hpp"
#include "fourcorner/error.hpp"

#ifdef FOURCORNER_HAS_CUDA
#include "cuda/backend.hpp"
#endif

namespace fourcorner {

#ifdef FOURCORNER_HAS_CUDA

static std::unique_ptr<Backend> make_cuda_backend(int device) { return gpu::make_backend(device); }
static std::unique_ptr<FftBackend> make_cuda_fft(const FftOptions& options) {
  return gpu::make_fft_backend(options, options.device);
}

std::vector<std::string> describe_gpus() {
  std::vector<std::string> lines;
  for (const gpu::DeviceInfo& device : gpu::list_devices()) {
    lines.push_back(fmt::format("{}, compute capability {:.1f}, {} MiB", device.name,
                                device.compute_capability / 10.0, device.memory_bytes >> 20));
  }
  return lines;
}

std::string describe_nvjpeg() { return gpu::jpeg_library(); }

#else

constexpr const char* no_cuda = "this build has no CUDA back end";

static std::unique_ptr<Backend> make_cuda_backend(int /*device*/) { throw DeviceError(no_cuda); }
static std::unique_ptr<FftBackend> make_cuda_fft(const FftOptions& /*options*/) {
  throw DeviceError(no_cuda);
}
std::vector<std::string> describe_gpus() { throw DeviceError(no_cuda); }
std::string describe_nvjpeg() { return "none"; }

#endif

std::string describe_cpu() { return cpu::describe_processor(); }

ChosenBackend choose_backend(const Options& options) {
  if (options.backend == BackendChoice::cpu) return {cpu::make_backend()};
  try {
    return {make_cuda_backend(options.device)};
  } catch (const DeviceError& error) {
    if (options.backend == BackendChoice::automatic) return {cpu::make_backend(), error.what()};
    throw DeviceError(fmt::format("backend cuda cannot use a GPU: {}", error.what()));
  }
}

std::unique_ptr<FftBackend> choose_fft_backend(const FftOptions& options) {
  try {
    if (options.backend != BackendChoice::cpu) return make_cuda_fft(options);
  } catch (const DeviceError&) {
    if (options.backend == BackendChoice::cuda) throw;
  }
  return cpu::make_fft_backend(options);
}

}  // namespace fourcorner
