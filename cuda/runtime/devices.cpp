#include "fourcorner/cuda/backend.hpp"
#include "fourcorner/error.hpp"
#include "runtime/check.hpp"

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

}  // namespace fourcorner::gpu
