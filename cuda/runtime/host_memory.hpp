#pragma once

#include <cstddef>

namespace fourcorner::gpu {

/// Memory for frames that cross the bus. It is pinned up to a bound for the whole process, and
/// plain beyond that or where pinning fails.
struct HostMemory {
  static constexpr std::size_t max_pinned_bytes = std::size_t{1} << 30;
  /// A few larger blocks would use that up, so their copies go through a `Staging`.
  static constexpr std::size_t max_pinned_block = std::size_t{64} << 20;

  static void* acquire(std::size_t bytes);
  /// Returns null if the block cannot be pinned.
  static void* acquire_pinned(std::size_t bytes);
  static void release(void* block) noexcept;
};

}  // namespace fourcorner::gpu
