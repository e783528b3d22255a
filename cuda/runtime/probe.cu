#include "cuda/runtime/probe.hpp"

#include "cuda/runtime/check.hpp"

namespace fourcorner::gpu {
namespace {

__global__ void nothing() {}

}  // namespace

cudaError_t load_a_kernel() {
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, nothing);
  static_cast<void>(cudaGetLastError());
  return status;
}

bool kernels_can_wait() {
  // A process may use GPUs of several kinds.
  thread_local int known_device = -1;
  thread_local bool can_wait = false;
  int device = 0;
  FOURCORNER_CHECK(cudaGetDevice(&device));
  if (device != known_device) {
    cudaFuncAttributes attributes{};
    FOURCORNER_CHECK(cudaFuncGetAttributes(&attributes, nothing));
    can_wait = attributes.ptxVersion >= 90;
    known_device = device;
  }
  return can_wait;
}

}  // namespace fourcorner::gpu
