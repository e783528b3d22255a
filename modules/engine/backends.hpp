#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/backend.hpp"
#include "core/fft_backend.hpp"
#include "core/volume_backend.hpp"
#include "fourcorner/error.hpp"
#include "motion/volume_motion.hpp"

namespace fourcorner {

struct ChosenBackend {
  std::unique_ptr<Backend> backend;
  std::string fallback_reason{};
};

ChosenBackend choose_backend(const Options& options);
/// Returns the gigabytes that a frame or a volume can have there now. The CPU has no bound.
double room_on(BackendChoice backend, int device);
/// The warning for work that the GPU has handed over.
Diagnostic done_on_cpu();
std::unique_ptr<FftBackend> choose_fft_backend(const FftOptions& options);
/// `backend` is `cuda` or `cpu`.
std::shared_ptr<VolumeBackend> make_volume_backend(BackendChoice backend, int device,
                                                   const BlockPlan& plan);
/// It works where that frame's pixels lie.
std::unique_ptr<VolumeMotion> make_volume_motion(int device, const Frame& frame);

/// Returns the frame's pixels in the host's memory. Those on a GPU are copied.
cv::Mat host_pixels(int device, const Frame& frame);

/// A line for each GPU. Throws DeviceError, with the reason, if there is none.
std::vector<std::string> describe_gpus();
std::string describe_cpu();
std::string describe_nvjpeg();

}  // namespace fourcorner
