#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <new>

namespace fourcorner::cpu {

/// Rounds a length up to an odd number of cache lines, so that a walk down a column spreads over
/// the whole cache.
inline std::ptrdiff_t spread(int length, int per_line) {
  return (((length + per_line - 1) / per_line) | 1) * std::ptrdiff_t{per_line};
}

/// Large blocks all start at the same place in a page, so a loop over several would keep them
/// fighting for one part of the cache. This gives each a lead of its own.
inline std::size_t next_lead(std::size_t bytes) {
  static std::atomic<unsigned> count = 0;
  return bytes < (1 << 20) ? 0 : std::size_t{count++ % 12} * 5 * 64;
}

/// Uninitialised values, aligned for any vector width.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t count)
      : lead_(next_lead(count * sizeof(T))),
        block_(static_cast<std::byte*>(::operator new(lead_ + count * sizeof(T), alignment))),
        count_(count) {}

  T* data() const { return block_ ? reinterpret_cast<T*>(block_.get() + lead_) : nullptr; }

  /// Growing loses the contents.
  void reserve(std::size_t count) {
    if (count > count_) *this = Buffer(count);
  }

 private:
  static constexpr std::align_val_t alignment{64};
  struct Free {
    void operator()(std::byte* block) const { ::operator delete(block, alignment); }
  };

  std::size_t lead_ = 0;
  std::unique_ptr<std::byte, Free> block_;
  std::size_t count_ = 0;
};

}  // namespace fourcorner::cpu
