#include "python/backlog.hpp"

namespace fourcorner::python {

std::shared_future<Result> Backlog::add(const std::function<void()>& submit) {
  // Enough to keep the GPU busy while the host turns round.
  constexpr std::size_t max_waiting = 3;
  const std::lock_guard lock(mutex_);
  if (waiting_.size() == max_waiting) collect_oldest();
  submit();
  return waiting_.emplace_back([this] { return processor_.collect(); }).get_future();
}

void Backlog::collect_up_to(const std::shared_future<Result>& result) {
  const std::lock_guard lock(mutex_);
  while (result.wait_for(std::chrono::seconds(0)) != std::future_status::ready) collect_oldest();
}

void Backlog::clear() {
  const std::lock_guard lock(mutex_);
  while (!waiting_.empty()) collect_oldest();
}

void Backlog::collect_oldest() {
  waiting_.front()();
  waiting_.pop_front();
}

}  // namespace fourcorner::python
