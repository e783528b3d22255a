#pragma once

#include <cuda_runtime_api.h>

namespace fourcorner::gpu {

/// Whether the build has code for the current GPU. Otherwise, only the first launch would tell.
cudaError_t load_a_kernel();

/// Whether the code that the current GPU runs has `wait_for_kernel_before`.
bool kernels_can_wait();

}  // namespace fourcorner::gpu
