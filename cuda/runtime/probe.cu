#include "cuda/runtime/probe.hpp"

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

}  // namespace fourcorner::gpu
