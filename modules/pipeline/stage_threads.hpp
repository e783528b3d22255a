#pragma once

#include <atomic>
#include <deque>
#include <exception>
#include <functional>
#include <set>
#include <thread>
#include <vector>

#include "fourcorner/pipeline.hpp"
#include "pipeline/bounded_queue.hpp"
#include "pipeline/busy_time.hpp"

namespace fourcorner {

/// One input on its way through the stages.
struct InputState {
  std::size_t index = 0;
  SourceInfo info{};
  std::atomic<bool> abandoned = false;  ///< Anyone may set it, to end the reading early.
  std::atomic<std::int64_t> dropped = 0;
  bool ended = false;  ///< The process thread's own.
};

/// Each input gives its results in order, and then exactly one end. Inputs may interleave.
struct StageEvent {
  std::shared_ptr<InputState> input{};
  std::optional<Result> result{};  ///< Nothing marks the end.
  std::exception_ptr error{};      ///< Why the input ended early.

  std::size_t bytes() const;
};

struct StageInputs {
  std::size_t count = 1;
  /// Called on the capture threads. An exception fails only that input.
  std::function<std::unique_ptr<Source>(std::size_t index)> open;
  int capture_threads = 1;
  /// If set, inputs never interleave, and each starts a new sequence for matching, unless this
  /// holds for it and both it and the input before it are single images.
  std::function<bool(std::size_t index)> continues{};
};

///     capture threads -> queue -> process thread -> queue -> next()
class StageThreads {
 public:
  /// Starts at once. `processor` must outlive this.
  StageThreads(Processor& processor, StageInputs inputs);
  ~StageThreads();

  /// Nothing means that all inputs have ended, or that `stop` was called.
  std::optional<StageEvent> next();
  bool ready(std::chrono::milliseconds timeout) { return processed_.ready(timeout); }
  void stop();
  Statistics statistics() const;

 private:
  class Reading;

  void run_guarded(void (StageThreads::*loop)());
  void capture_loop();
  void capture(const std::shared_ptr<InputState>& input);
  void wait_for_turn(std::size_t input);
  void end_turn();
  void process_loop();
  bool starts_sequence(const std::shared_ptr<InputState>& input);
  void submit(StageEvent& event);
  void finish(StageEvent event);
  bool pass_on(BoundedQueue<StageEvent>& queue, StageEvent event);

  Processor& processor_;
  StageInputs inputs_;
  BoundedQueue<StageEvent> captured_{8};
  BoundedQueue<StageEvent> processed_{8};
  std::atomic<std::size_t> next_input_ = 0;
  std::atomic<int> capturing_threads_;

  std::mutex mutex_;  ///< Guards the next three, and changes to `stopped_`.
  std::set<Source*> open_sources_;
  std::exception_ptr failure_;
  std::size_t turn_ = 0;
  std::atomic<bool> stopped_ = false;
  std::condition_variable turn_changed_;
  std::shared_ptr<InputState> last_input_;  ///< The process thread's own.

  std::atomic<std::int64_t> captured_count_ = 0;
  std::atomic<std::int64_t> processed_count_ = 0;
  std::atomic<std::int64_t> dropped_count_ = 0;
  BusyTime capture_time_;
  BusyTime process_time_;
  std::vector<std::jthread> threads_;
};

}  // namespace fourcorner
