#include <fmt/format.h>

#include "cuda/backend.hpp"
#include "cuda/runtime/probe.hpp"
#include "cuda/runtime/scopes.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner::gpu {

std::vector<GpuInfo> list_gpus() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    throw DeviceError(cudaGetErrorString(status));
  }
  std::vector<GpuInfo> devices;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    FOURCORNER_CHECK(cudaGetDeviceProperties(&properties, index));
    devices.push_back(
        {properties.name, 10 * properties.major + properties.minor, properties.totalGlobalMem});
  }
  return devices;
}

GpuInfo usable_gpu(int device) {
  const std::vector<GpuInfo> devices = list_gpus();
  if (device < 0 || device >= std::ssize(devices)) {
    throw DeviceError(
        fmt::format("there is no GPU {}: this machine has {}", device, devices.size()));
  }
  const GpuInfo& info = devices[device];
  if (info.compute_capability < 75) {
    throw DeviceError(fmt::format("the {} is older than compute capability 7.5", info.name));
  }
  const DeviceScope scope(device);
  scope.check();
  if (const cudaError_t status = load_a_kernel(); status != cudaSuccess) {
    throw DeviceError(
        fmt::format("this build has no code that the {} can run ({}); build it with "
                    "CMAKE_CUDA_ARCHITECTURES={}",
                    info.name, cudaGetErrorString(status), info.compute_capability));
  }
  return info;
}

}  // namespace fourcorner::gpu
