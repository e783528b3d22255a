#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace fourcorner::cpu {

/// Rounds a length up to an odd number of cache lines, so that a walk down a column spreads over
/// the whole cache.
inline std::ptrdiff_t spread(int length, int per_line) {
  return (((length + per_line - 1) / per_line) | 1) * std::ptrdiff_t{per_line};
}

/// Uninitialised values, aligned for any vector width.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t count)
      : values_(static_cast<T*>(::operator new(count * sizeof(T), alignment))), count_(count) {}

  T* data() const { return values_.get(); }

  /// Growing loses the contents.
  void reserve(std::size_t count) {
    if (count > count_) *this = Buffer(count);
  }

 private:
  static constexpr std::align_val_t alignment{64};
  struct Free {
    void operator()(T* values) const { ::operator delete(values, alignment); }
  };

  std::unique_ptr<T, Free> values_;
  std::size_t count_ = 0;
};

}  // namespace fourcorner::cpu
