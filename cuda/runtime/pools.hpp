#pragma once

#include "core/frame_pool.hpp"
#include "cuda/runtime/buffer.hpp"
#include "cuda/runtime/scopes.hpp"

namespace fourcorner::gpu {

/// Any thread may allocate from it, whichever GPU is its current one.
template <class Memory>
FramePool pool_on(int device) {
  return FramePool({[device](std::size_t bytes) {
                      const DeviceScope scope(device);
                      return Memory::acquire(bytes);
                    },
                    Memory::release});
}

}  // namespace fourcorner::gpu
