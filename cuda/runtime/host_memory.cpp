#include "cuda/runtime/host_memory.hpp"

#include <cstdlib>
#include <map>
#include <mutex>

#include "core/frame_pool.hpp"
#include "cuda/runtime/check.hpp"

namespace fourcorner::gpu {
namespace {

class PinnedBlocks {
 public:
  bool admit(void* block, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    if (bytes_ + bytes > HostMemory::max_pinned_bytes) return false;
    bytes_ += sizes_[block] = bytes;
    return true;
  }

  /// Returns whether it was one of them.
  bool forget(void* block) {
    const std::lock_guard lock(mutex_);
    const auto known = sizes_.extract(block);
    if (known) bytes_ -= known.mapped();
    return !known.empty();
  }

 private:
  std::mutex mutex_;
  std::map<void*, std::size_t> sizes_;
  std::size_t bytes_ = 0;
};

PinnedBlocks& pinned_blocks() {
  // It is never destroyed, because a cv::Mat with static storage may be released later still.
  static auto* const blocks = new PinnedBlocks;
  return *blocks;
}

}  // namespace

void* HostMemory::acquire(std::size_t bytes) {
  void* const block = bytes <= max_pinned_block ? acquire_pinned(bytes) : nullptr;
  return block != nullptr ? block : allocate_pages(bytes);
}

void* HostMemory::acquire_pinned(std::size_t bytes) {
  auto* const block = static_cast<char*>(allocate_pages(bytes));
  PinnedBlocks& pinned = pinned_blocks();
  if (pinned.admit(block, bytes)) {
    // The driver would fault the pages in under a lock that holds up all other threads.
    for (std::size_t at = 0; at < bytes; at += 4096) block[at] = 0;
    if (cudaHostRegister(block, bytes, cudaHostRegisterPortable | cudaHostRegisterMapped) ==
        cudaSuccess)
      return block;
    cudaGetLastError();
    pinned.forget(block);
  }
  std::free(block);
  return nullptr;
}

void HostMemory::release(void* block) noexcept {
  if (pinned_blocks().forget(block)) cudaHostUnregister(block);
  std::free(block);
}

}  // namespace fourcorner::gpu
