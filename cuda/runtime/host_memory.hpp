#pragma once

#include <cstddef>

namespace fourcorner::gpu {

/// Memory for frames that cross the bus. It is pinned up to a bound for the whole process, and
/// plain beyond that or where pinning fails.
struct HostMemory {
  static constexpr std::size_t max_pinned_bytes = std::size_t{1} << 30;
  /// Pinning a larger block stalls the driver for longer than its few copies would save.
  static constexpr std::size_t max_pinned_block = std::size_t{64} << 20;

  static void* acquire(std::size_t bytes);
  static void release(void* block) noexcept;
};

}  // namespace fourcorner::gpu
