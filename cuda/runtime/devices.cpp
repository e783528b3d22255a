#include <fmt/format.h>

#include "cuda/backend.hpp"
#include "cuda/runtime/check.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner::gpu {

std::vector<DeviceInfo> list_devices() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    throw DeviceError("no NVIDIA driver is installed");
  }
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    throw DeviceError(cudaGetErrorString(status));
  }
  std::vector<DeviceInfo> devices;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    FOURCORNER_CHECK(cudaGetDeviceProperties(&properties, index));
    devices.push_back(
        {properties.name, 10 * properties.major + properties.minor, properties.totalGlobalMem});
  }
  return devices;
}

DeviceInfo usable_device(int device) {
  const std::vector<DeviceInfo> devices = list_devices();
  if (device >= std::ssize(devices)) {
    throw DeviceError(
        fmt::format("there is no GPU {}: this machine has {}", device, devices.size()));
  }
  const DeviceInfo& info = devices[device];
  if (info.compute_capability < 75) {
    throw DeviceError(fmt::format("the {} is older than compute capability 7.5", info.name));
  }
  return info;
}

}  // namespace fourcorner::gpu
