#include "cuda/runtime/scopes.hpp"

#include <cudaTypedefs.h>
#include <dlfcn.h>

#include "core/cuda_plugin.hpp"

namespace fourcorner::gpu {
namespace {

/// The runtime cannot say that a thread has no context, nor return it to that state. The driver is
/// not linked, so that the tests and benchmarks start without one.
template <class Function>
Function driver_function(const char* name) {
  static void* const driver = dlopen(cuda_driver_library, RTLD_NOW | RTLD_LOCAL);
  return reinterpret_cast<Function>(dlsym(driver, name));
}

}  // namespace

void* current_context() {
  static const auto get_current = driver_function<PFN_cuCtxGetCurrent_v4000>("cuCtxGetCurrent");
  CUcontext context = nullptr;
  get_current(&context);
  return context;
}

DeviceScope::DeviceScope(int device) noexcept {
  static const auto get_device = driver_function<PFN_cuCtxGetDevice_v2000>("cuCtxGetDevice");
  CUdevice current = 0;
  if (previous_ != nullptr && get_device(&current) == CUDA_SUCCESS && current == device) return;
  has_switched_ = true;
  status_ = cudaSetDevice(device);
}

DeviceScope::~DeviceScope() {
  static const auto set_current = driver_function<PFN_cuCtxSetCurrent_v4000>("cuCtxSetCurrent");
  if (has_switched_) set_current(static_cast<CUcontext>(previous_));
}

}  // namespace fourcorner::gpu
