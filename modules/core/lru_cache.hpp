#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <memory>

namespace fourcorner {

/// Keeps the most recently used values, within a count and a total weight. The newest one always
/// stays, and a value that is still in use outlives its eviction.
template <class Key, class Value>
class LruCache {
 public:
  LruCache(std::size_t max_count, std::size_t max_weight)
      : max_count_(max_count), max_weight_(max_weight) {}

  /// Returns the value whose key equals `probe`, or else the shared_ptr that `make` gives.
  template <class Probe, class Make>
  std::shared_ptr<Value> get(const Probe& probe, std::size_t weight, Make make) {
    const auto found = std::find_if(entries_.begin(), entries_.end(),
                                    [&](const Entry& entry) { return entry.key == probe; });
    if (found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
      return found->value;
    }
    // Evicting first lets the new value have the memory of the old ones.
    while (!entries_.empty() && (entries_.size() >= max_count_ || weight_ + weight > max_weight_)) {
      weight_ -= entries_.back().weight;
      entries_.pop_back();
    }
    entries_.push_front({Key(probe), make(), weight});
    weight_ += weight;
    return entries_.front().value;
  }

 private:
  struct Entry {
    Key key;
    std::shared_ptr<Value> value;
    std::size_t weight;
  };

  std::size_t max_count_;
  std::size_t max_weight_;
  std::size_t weight_ = 0;
  std::list<Entry> entries_;
};

}  // namespace fourcorner
