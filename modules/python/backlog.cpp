#include "python/backlog.hpp"

#include "engine/processor_access.hpp"

namespace fourcorner::python {

Backlog::Claim Backlog::add(const std::function<void()>& submit) {
  // Enough to keep the GPU busy while the host turns round.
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

void Backlog::collect_up_to(const Claim& claim) {
  const std::lock_guard lock(mutex_);
  while (claim->wait_for(std::chrono::seconds(0)) != std::future_status::ready) collect_oldest();
}

void Backlog::clear() {
  const std::lock_guard lock(mutex_);
  while (!waiting_.empty()) collect_oldest();
}

void Backlog::collect_oldest() {
  Waiting& oldest = waiting_.front();
  oldest.collect(!oldest.claim.expired());
  waiting_.pop_front();
}

}  // namespace fourcorner::python
