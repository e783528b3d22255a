#pragma once

#include <algorithm>
#include <span>

#include "cuda/runtime/buffer.hpp"
#include "cuda/runtime/transfer.hpp"

namespace fourcorner::gpu {

/// A list that kernels fill, and its copy on the host. The device side has room for the worst
/// case; the pinned side, which is dearer, grows to what frames really need.
template <class T>
class MirroredList {
 public:
  T* reserve(std::size_t worst_case) {
    device_.reserve(worst_case);
    host_.reserve(std::min<std::size_t>(worst_case, 1 << 16));
    return device_.data();
  }

  T* device_data() const { return device_.data(); }
  std::size_t capacity() const { return device_.size(); }

  /// Without a `count`, the whole list is copied.
  ListDownload download(const std::uint32_t* count = nullptr) const {
    static_assert(sizeof(T) % 4 == 0);
    return {device_.data(), host_.data(), count, static_cast<std::uint32_t>(host_.size()),
            sizeof(T)};
  }

  /// Call it once the download is complete. If that was cut short, this synchronises `stream`.
  std::span<const T> items(std::size_t count, const Stream& stream) {
    if (count > host_.size()) {
      host_.reserve(std::min(2 * count, device_.size()));
      stream.copy(device_.data(), host_.data(), count * sizeof(T));
      stream.synchronize();
    }
    return {host_.data(), count};
  }

 private:
  DeviceBuffer<T> device_;
  PinnedBuffer<T> host_;
};

}  // namespace fourcorner::gpu
