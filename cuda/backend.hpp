#pragma once

// What the CudaPlugin is made of.

#include "core/cuda_plugin.hpp"

// Not `cuda`, which would hide the toolkit's own namespace.
namespace fourcorner::gpu {

std::vector<GpuInfo> list_gpus();
/// Starts that GPU. Throws DeviceError, with the reason, if it cannot run this build's kernels.
GpuInfo usable_gpu(int device);

std::unique_ptr<Backend> make_backend(int device);
std::shared_ptr<VolumeBackend> make_volume_backend(int device, const BlockPlan& plan);
std::unique_ptr<VolumeMotion> make_volume_motion(int device);
std::unique_ptr<FftBackend> make_fft_backend(const FftOptions& options);
std::string jpeg_library();
std::size_t free_bytes(int device);
cv::Mat download(int device, const DeviceImage& image);

}  // namespace fourcorner::gpu
