#pragma once

#include "core/frame_pool.hpp"
#include "cuda/runtime/buffer.hpp"
#include "cuda/runtime/host_memory.hpp"
#include "cuda/runtime/scopes.hpp"

namespace fourcorner::gpu {

/// Any thread may allocate from it and release its images, whichever GPU is its current one.
template <class Memory>
FramePool pool_on(int device) {
  return FramePool({[device](std::size_t bytes) {
                      const DeviceScope scope(device);
                      return Memory::acquire(bytes);
                    },
                    [device](void* block) {
                      const DeviceScope scope(device);
                      Memory::release(block);
                    }});
}

/// The cv::Mat only counts the references: its pixels are in device memory.
inline DeviceImage lend(const cv::Mat& block) {
  DeviceImage image{block.data, block.size(), block.type(), block.step};
  image.is_ready = true;
  image.owner = std::make_shared<cv::Mat>(block);
  return image;
}

}  // namespace fourcorner::gpu
