#include "cuda/runtime/check.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "fourcorner/error.hpp"

namespace fourcorner::gpu {
namespace {

[[noreturn]] void fail(bool out_of_memory, const std::string& cause, const char* file, int line) {
  // Clears the error, so that the next frame is not blamed for it.
  static_cast<void>(cudaGetLastError());
  if (out_of_memory)
    throw DeviceError(Diagnostic{
        codes::gpu_memory, "the GPU has too little free memory; free some, or use backend: cpu"});
  throw DeviceError(
      fmt::format("{} (at {}:{})", cause, std::filesystem::path(file).filename().string(), line));
}

}  // namespace

void check(cudaError_t status, const char* file, int line) {
  if (status == cudaSuccess) return;
  fail(status == cudaErrorMemoryAllocation, fmt::format("CUDA: {}", cudaGetErrorString(status)),
       file, line);
}

void check(cufftResult status, const char* file, int line) {
  if (status == CUFFT_SUCCESS) return;
  // cuFFT says no more than that if it has no room for its kernels or tables.
  const bool is_cramped = status == CUFFT_INTERNAL_ERROR && cudaFree(nullptr) == cudaSuccess;
  fail(status == CUFFT_ALLOC_FAILED || is_cramped,
       fmt::format("cuFFT error {}", static_cast<int>(status)), file, line);
}

}  // namespace fourcorner::gpu
