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
  /// A frame's tables are made only if this is still held by then.
  using Claim = std::shared_ptr<const std::shared_future<Result>>;

  explicit Backlog(Processor processor) : processor_(std::move(processor)) {}
  ~Backlog() { clear(); }
  Backlog(const Backlog&) = delete;
  Backlog& operator=(const Backlog&) = delete;

  /// For its owner, which may submit or collect only after `clear`, or within `add`.
  Processor& processor() { return processor_; }

  /// `submit` submits one frame.
  Claim add(const std::function<void()>& submit);
  void collect_up_to(const Claim& claim);
  void clear();

 private:
  struct Waiting {
    std::packaged_task<Result(bool is_wanted)> collect;
    Claim::weak_type claim;
  };

  void collect_oldest();

  Processor processor_;
  std::mutex mutex_;
  std::deque<Waiting> waiting_;
};

}  // namespace fourcorner::python
