#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>

namespace fourcorner {

/// A queue between threads, bounded in items and in bytes. An empty one takes an item of any size.
template <class Item>
class BoundedQueue {
 public:
  explicit BoundedQueue(std::size_t max_items, std::size_t max_bytes = std::size_t{256} << 20)
      : max_items_(max_items), max_bytes_(max_bytes) {}

  /// Waits for room. Returns false if the queue is closed.
  bool push(Item item, std::size_t bytes = 0) {
    {
      std::unique_lock lock(mutex_);
      has_room_.wait(lock, [&] {
        return closed_ || entries_.empty() ||
               (entries_.size() < max_items_ && bytes_ + bytes <= max_bytes_);
      });
      if (closed_) return false;
      entries_.push_back({std::move(item), bytes});
      bytes_ += bytes;
    }
    has_items_.notify_one();
    return true;
  }

  /// Waits for an item. Nothing means that the queue is closed and empty.
  std::optional<Item> pop() {
    std::unique_lock lock(mutex_);
    has_items_.wait(lock, [&] { return closed_ || !entries_.empty(); });
    return take_front(lock);
  }

  std::optional<Item> try_pop() {
    std::unique_lock lock(mutex_);
    return take_front(lock);
  }

  /// Waits up to `timeout`, and returns whether `pop` would now return without waiting.
  bool ready(std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    return has_items_.wait_for(lock, timeout, [&] { return closed_ || !entries_.empty(); });
  }

  /// Closing ends the wait too.
  void wait_until_empty() {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] { return closed_ || entries_.empty(); });
  }

  /// Removes the items for which `is_stale` holds, and returns their number.
  template <class Predicate>
  std::size_t drop_if(Predicate is_stale) {
    const std::lock_guard lock(mutex_);
    has_room_.notify_all();
    return std::erase_if(entries_, [&](const Entry& entry) {
      const bool stale = is_stale(entry.item);
      if (stale) bytes_ -= entry.bytes;
      return stale;
    });
  }

  /// Refuses new items. The ones already here can still be popped.
  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    has_items_.notify_all();
    has_room_.notify_all();
  }

  /// Closes the queue and discards its items.
  void cancel() {
    close();
    drop_if([](const Item& /*item*/) { return true; });
  }

 private:
  struct Entry {
    Item item;
    std::size_t bytes;
  };

  std::optional<Item> take_front(std::unique_lock<std::mutex>& lock) {
    if (entries_.empty()) return std::nullopt;
    std::optional<Item> item(std::move(entries_.front().item));
    bytes_ -= entries_.front().bytes;
    entries_.pop_front();
    // Producers sleep until half the queue is free, which saves a wake-up for each item.
    const bool wakes = entries_.size() <= max_items_ / 2;
    lock.unlock();
    if (wakes) has_room_.notify_all();
    return item;
  }

  std::size_t max_items_;
  std::size_t max_bytes_;
  std::mutex mutex_;
  std::condition_variable has_items_;
  std::condition_variable has_room_;
  std::deque<Entry> entries_;
  std::size_t bytes_ = 0;
  bool closed_ = false;
};

}  // namespace fourcorner
