#include "cuda/backend.hpp"
#include "cuda/filter/executor.cuh"
#include "cuda/runtime/pools.hpp"
#include "motion/align/volume.hpp"

namespace fourcorner::gpu {

struct MemoryOnGpu {
  explicit MemoryOnGpu(int gpu) : device(gpu) {}

  DeviceScope enter() const { return DeviceScope(device); }
  void await(const Frame& frame) const {
    if (!frame.device_image.is_ready)
      stream.follow(static_cast<cudaStream_t>(frame.device_image.stream));
  }
  void hand_over(const cv::Mat& image, Frame& frame) const {
    frame.device_image = lend(image);
    frame.device_image.is_ready = false;
    frame.device_image.stream = stream.get();
  }

  int device;
  Stream stream;
  Executor executor{stream};
  FramePool pool = pool_on<DeviceMemory>(device);
};

std::unique_ptr<VolumeMotion> make_volume_motion(int device) {
  return std::make_unique<OnDevice<motion::VolumeMotionIn<MemoryOnGpu>>>(device);
}

}  // namespace fourcorner::gpu
