#pragma once

#include <cuda_runtime_api.h>
#include <cufft.h>

namespace fourcorner::gpu {

/// These throw DeviceError unless the status is success.
void check(cudaError_t status, const char* file, int line);
void check(cufftResult status, const char* file, int line);

}  // namespace fourcorner::gpu

#define FOURCORNER_CHECK(call) ::fourcorner::gpu::check((call), __FILE__, __LINE__)
