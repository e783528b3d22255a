#pragma once

#include <deque>
#include <functional>
#include <future>
#include <mutex>

#include "fourcorner/processor.hpp"

namespace fourcorner::python {

/// A Processor whose last few frames may be left in flight, so that a caller need not wait for the
/// GPU until it reads a table. Any thread may wait for one of them.
class Backlog {
 public:
  explicit Backlog(Processor processor) : processor_(std::move(processor)) {}
  ~Backlog() { clear(); }
  Backlog(const Backlog&) = delete;
  Backlog& operator=(const Backlog&) = delete;

  /// For its owner, which may submit or collect only after `clear`, or within `add`.
  Processor& processor() { return processor_; }

  /// `submit` submits one frame.
  std::shared_future<Result> add(const std::function<void()>& submit);
  void collect_up_to(const std::shared_future<Result>& result);
  void clear();

 private:
  void collect_oldest();

  Processor processor_;
  std::mutex mutex_;
  std::deque<std::packaged_task<Result()>> waiting_;
};

}  // namespace fourcorner::python
