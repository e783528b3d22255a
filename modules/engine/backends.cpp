#include "engine/backends.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cpu/backend.hpp"
#include "engine/load_cuda.hpp"

namespace fourcorner {

std::vector<std::string> describe_gpus() {
  std::vector<std::string> lines;
  for (const GpuInfo& gpu : load_cuda().list_gpus()) {
    lines.push_back(fmt::format("{}, compute capability {:.1f}, {} MiB", gpu.name,
                                gpu.compute_capability / 10.0, gpu.memory_bytes >> 20));
  }
  return lines;
}

std::string describe_nvjpeg() {
  try {
    return load_cuda().jpeg_library();
  } catch (const DeviceError&) {
    return "none";
  }
}

std::string describe_cpu() { return cpu::describe_processor(); }

ChosenBackend choose_backend(const Options& options) {
  if (options.backend == BackendChoice::cpu) return {cpu::make_backend()};
  try {
    return {load_cuda().make_backend(options.device)};
  } catch (const DeviceError& error) {
    if (options.backend == BackendChoice::automatic) return {cpu::make_backend(), error.what()};
    throw DeviceError(fmt::format("backend cuda cannot use a GPU: {}", error.what()));
  }
}

double room_on(BackendChoice backend, int device) {
  if (backend == BackendChoice::cpu) return INFINITY;
  // The rest is for kernels, plans and lists. The CPU is quicker than blocks below the floor.
  return std::max(0.8e-9 * static_cast<double>(load_cuda().free_bytes(device)), 0.5);
}

Diagnostic done_on_cpu() {
  return {codes::on_cpu, "the GPU had too little free memory, so the CPU did the work"};
}

std::unique_ptr<FftBackend> choose_fft_backend(const FftOptions& options) {
  try {
    if (options.backend != BackendChoice::cpu) return load_cuda().make_fft_backend(options);
  } catch (const DeviceError&) {
    if (options.backend == BackendChoice::cuda) throw;
  }
  return cpu::make_fft_backend(options);
}

std::shared_ptr<VolumeBackend> make_volume_backend(BackendChoice backend, int device,
                                                   const BlockPlan& plan) {
  return backend == BackendChoice::cpu ? cpu::make_volume_backend(plan)
                                       : load_cuda().make_volume_backend(device, plan);
}

std::unique_ptr<VolumeMotion> make_volume_motion(int device, const Frame& frame) {
  return frame.on_device() ? load_cuda().make_volume_motion(device) : cpu::make_volume_motion();
}

cv::Mat host_pixels(int device, const Frame& frame) {
  return frame.on_device() ? load_cuda().download(device, frame.device_image) : frame.image;
}

}  // namespace fourcorner
