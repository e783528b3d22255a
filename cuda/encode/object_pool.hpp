#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace fourcorner::gpu {

/// Lends each of up to `count` objects to one thread at a time, and makes them as they are needed.
template <class T>
class ObjectPool {
 public:
  explicit ObjectPool(std::size_t count) : idle_(count) {}

  /// Waits until an object is free. `arguments` go to the constructor of a new one.
  template <class... Arguments>
  auto borrow(Arguments... arguments) {
    std::unique_lock lock(mutex_);
    has_idle_.wait(lock, [&] { return !idle_.empty(); });
    std::unique_ptr<T> taken = std::move(idle_.back());
    idle_.pop_back();
    lock.unlock();
    try {
      if (!taken) taken = std::make_unique<T>(arguments...);
    } catch (...) {
      give_back(nullptr);
      throw;
    }
    return std::unique_ptr<T, std::function<void(T*)>>(taken.release(),
                                                       [this](T* used) { give_back(used); });
  }

 private:
  void give_back(T* used) {
    const std::lock_guard lock(mutex_);
    idle_.emplace_back(used);
    has_idle_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable has_idle_;
  std::vector<std::unique_ptr<T>> idle_;
};

}  // namespace fourcorner::gpu
