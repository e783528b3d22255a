#include "cuda/runtime/host_memory.hpp"

#include <map>
#include <mutex>
#include <opencv2/core.hpp>

#include "cuda/runtime/buffer.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner::gpu {
namespace {

struct PinnedBlocks {
  std::mutex mutex;
  std::map<void*, std::size_t> sizes;
  std::size_t bytes = 0;
};

PinnedBlocks& pinned_blocks() {
  // It is never destroyed, because a cv::Mat with static storage may be released later still.
  static auto* const blocks = new PinnedBlocks;
  return *blocks;
}

}  // namespace

void* HostMemory::acquire(std::size_t bytes) {
  PinnedBlocks& pinned = pinned_blocks();
  const std::lock_guard lock(pinned.mutex);
  if (bytes > max_pinned_block || pinned.bytes + bytes > max_pinned_bytes)
    return cv::fastMalloc(bytes);
  try {
    void* const block = PinnedMemory::acquire(bytes);
    pinned.bytes += pinned.sizes[block] = bytes;
    return block;
  } catch (const DeviceError&) {
    return cv::fastMalloc(bytes);
  }
}

void HostMemory::release(void* block) noexcept {
  PinnedBlocks& pinned = pinned_blocks();
  std::unique_lock lock(pinned.mutex);
  const auto known = pinned.sizes.extract(block);
  if (known) pinned.bytes -= known.mapped();
  lock.unlock();
  known ? PinnedMemory::release(block) : cv::fastFree(block);
}

}  // namespace fourcorner::gpu
