#pragma once

// The CUDA back end is a shared library of its own, loaded when it is first wanted. So a program
// starts where CUDA's libraries are not installed, and does not wait for them unless it uses them.

#include <memory>
#include <string>
#include <vector>

#include "core/backend.hpp"
#include "core/fft_backend.hpp"
#include "core/volume_backend.hpp"

namespace fourcorner {

class VolumeMotion;

struct GpuInfo {
  std::string name;
  int compute_capability;  ///< It is 75 for version 7.5.
  std::size_t memory_bytes;
};

/// Each call throws DeviceError, with the reason, if there is no GPU that it can use.
struct CudaPlugin {
  std::vector<GpuInfo> (*list_gpus)();
  std::unique_ptr<Backend> (*make_backend)(int device);
  std::unique_ptr<FftBackend> (*make_fft_backend)(const FftOptions& options);
  /// Names the nvJPEG that would be used, or says why there is none.
  std::string (*jpeg_library)();
  std::shared_ptr<VolumeBackend> (*make_volume_backend)(int device, const BlockPlan& plan);
  std::unique_ptr<VolumeMotion> (*make_volume_motion)(int device);
  cv::Mat (*download)(int device, const DeviceImage& image);
  std::size_t (*free_bytes)(int device);
};

/// The one symbol that the library exports, a CudaPlugin.
inline constexpr const char* cuda_plugin_symbol = "fourcorner_cuda_plugin";
inline constexpr const char* cuda_driver_library = "libcuda.so.1";

}  // namespace fourcorner
