#pragma once

#include <deque>
#include <functional>
#include <future>
#include <mutex>

#include "engine/processor_access.hpp"
#include "fourcorner/processor.hpp"

namespace fourcorner::python {

/// A Processor whose last few frames may be left in flight, so that a caller need not wait for the
/// GPU until it reads a table. Any thread may wait for one of them.
class Backlog {
 public:
  /// A frame's tables are made only if this is still held by then.
  using Claim = std::shared_ptr<const std::shared_future<Result>>;

  explicit Backlog(Processor processor) : processor_(std::move(processor)) {}
  ~Backlog() { clear(); }
  Backlog(const Backlog&) = delete;
  Backlog& operator=(const Backlog&) = delete;

  /// Only the owner may use this, and it may submit or collect only after `clear`, or within `add`.
  Processor& processor() { return processor_; }

  /// `submit` submits one frame.
  Claim add(const std::function<void()>& submit) {
    // This many frames keep the GPU busy while the host prepares the next.
    constexpr std::size_t max_waiting = 3;
    const std::lock_guard lock(mutex_);
    if (waiting_.size() == max_waiting) collect_oldest();
    submit();
    std::packaged_task<Result(bool)> collect([this](bool is_wanted) {
      if (is_wanted) return processor_.collect();
      ProcessorAccess::discard(processor_);
      return Result{};
    });
    Claim claim = std::make_shared<std::shared_future<Result>>(collect.get_future());
    waiting_.push_back({std::move(collect), claim});
    return claim;
  }

  void collect_up_to(const Claim& claim) {
    const std::lock_guard lock(mutex_);
    while (claim->wait_for(std::chrono::seconds(0)) != std::future_status::ready) collect_oldest();
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    while (!waiting_.empty()) collect_oldest();
  }

 private:
  struct Waiting {
    std::packaged_task<Result(bool is_wanted)> collect;
    Claim::weak_type claim;
  };

  void collect_oldest() {
    Waiting& oldest = waiting_.front();
    oldest.collect(!oldest.claim.expired());
    waiting_.pop_front();
  }

  Processor processor_;
  std::mutex mutex_;
  std::deque<Waiting> waiting_;
};

}  // namespace fourcorner::python
