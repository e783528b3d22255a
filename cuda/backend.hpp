#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "core/backend.hpp"
#include "core/fft_backend.hpp"

// Not `cuda`, which would hide the toolkit's own namespace.
namespace fourcorner::gpu {

struct DeviceInfo {
  std::string name;
  int compute_capability;  ///< 75 for 7.5.
  std::size_t memory_bytes;
};

/// Throws DeviceError, with the reason, if there is no GPU.
std::vector<DeviceInfo> list_devices();

/// These throw DeviceError, with the reason, if that GPU cannot be used.
DeviceInfo usable_device(int device);
std::unique_ptr<Backend> make_backend(int device);
std::unique_ptr<FftBackend> make_fft_backend(const FftOptions& options, int device);

/// The nvJPEG that would be used, or why there is none.
std::string jpeg_library();

}  // namespace fourcorner::gpu
