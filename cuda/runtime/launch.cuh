#pragma once

#include "algo/basics.hpp"
#include "cuda/runtime/probe.hpp"
#include "cuda/runtime/stream.hpp"

namespace fourcorner::gpu {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = 0xffffffffU;

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), dim3 blocks, dim3 threads, const Stream& stream,
            Arguments... arguments) {
  kernel<<<blocks, threads, 0, stream.get()>>>(arguments...);
  FOURCORNER_CHECK(cudaGetLastError());
}

/// This call must come first in a kernel that `launch_early` starts.
__device__ inline void wait_for_kernel_before() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/// Where the GPU can, it starts the blocks while the kernel before still runs. That hides part
/// of the gap between them.
template <class... Parameters, class... Arguments>
void launch_early(void (*kernel)(Parameters...), dim3 blocks, dim3 threads, const Stream& stream,
                  Arguments... arguments) {
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{blocks,       threads, 0,
                                  stream.get(), &early,  kernels_can_wait() ? 1U : 0U};
  FOURCORNER_CHECK(cudaLaunchKernelEx(&config, kernel, arguments...));
}

/// Returns blocks that cover `size`. Rows go along the grid's x, which alone may exceed 65,535.
/// `layers` is the grid's z.
inline dim3 blocks_over(algo::Extent size, dim3 threads, unsigned layers = 1) {
  return {algo::ceil_div<unsigned>(size.height, threads.y),
          algo::ceil_div<unsigned>(size.width, threads.x), layers};
}

/// Returns the point that `blocks_over` gives this thread; it may lie outside the size.
__device__ inline int2 thread_point() {
  return make_int2(blockIdx.y * blockDim.x + threadIdx.x, blockIdx.x * blockDim.y + threadIdx.y);
}

/// Returns the sum of `value` over this lane and the ones below it.
__device__ inline int warp_inclusive_sum(int value) {
  const int lane = threadIdx.x % warp_size;
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const int below = __shfl_up_sync(all_lanes, value, distance);
    if (lane >= distance) value += below;
  }
  return value;
}

__device__ inline int warp_sum(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(all_lanes, value);
#else
  return __shfl_sync(all_lanes, warp_inclusive_sum(value), warp_size - 1);
#endif
}

}  // namespace fourcorner::gpu
