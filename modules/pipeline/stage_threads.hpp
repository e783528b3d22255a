#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <future>
#include <set>
#include <thread>
#include <vector>

#include "engine/processor_access.hpp"
#include "fourcorner/pipeline.hpp"
#include "pipeline/bounded_queue.hpp"
#include "pipeline/busy_time.hpp"

namespace fourcorner {

/// One input on its way through the stages.
struct InputState {
  std::size_t index = 0;
  SourceInfo info{};
  std::atomic<bool> abandoned = false;  ///< Anyone may set it, to end the reading early.
  bool drops_frames = false;
  // The process thread's own, once the first frame is on its way.
  std::shared_ptr<SequenceState> sequence = std::make_shared<SequenceState>();
  bool follows_gap = false;  ///< The input before it gave its sequence no frame.
  bool ended = false;

  /// The source's, as far as it has been read.
  std::vector<Diagnostic> warnings() const;
  void set_warnings(std::vector<Diagnostic> warnings);

 private:
  mutable std::mutex mutex_;
  std::vector<Diagnostic> warnings_;
};

/// Each input gives its results in order, and then exactly one end. Inputs may interleave.
struct StageEvent {
  std::shared_ptr<InputState> input{};
  std::optional<Result> result{};  ///< Nothing marks the end.
  std::exception_ptr error{};      ///< Why the input ended early.
  LastSteps last{};                ///< Left for whoever takes the result to apply.

  std::size_t bytes() const;
};

struct StageInputs {
  std::size_t count = 1;
  /// Called on the capture threads. An exception fails only that input.
  std::function<std::unique_ptr<Source>(std::size_t index)> open{};
  int capture_threads = 1;
  /// Each input is a sequence of its own, unless this says that it goes on from the one before.
  std::function<bool(std::size_t index)> continues{};
  /// Whether a live frame makes way for a newer one. If not, its source has to keep up by itself.
  bool drops_stale_frames = true;
  /// Whether a frame's filtered image is to stay on the GPU.
  std::function<bool(const SourceInfo&, const Frame&)> keeps_on_device{};
  /// It ends the work in the middle of a frame, after which the processor is of no more use.
  std::stop_token abort{};
};

///     capture threads -> queue -> process thread -> queue -> next()
class StageThreads {
 public:
  /// Starts at once. `processor` must outlive this.
  StageThreads(Processor& processor, StageInputs inputs);
  ~StageThreads();

  /// Nothing means that all inputs have ended, or that `stop` was called. Throws what ends them
  /// all, such as a GPU that has stopped working.
  std::optional<StageEvent> next();
  std::optional<StageEvent> next_if_waiting() { return processed_.try_pop(); }
  bool ready(std::chrono::milliseconds timeout) { return processed_.ready(timeout); }
  void stop();
  Statistics statistics() const;

 private:
  class Reading;
  struct Claim;
  struct Pending {
    StageEvent event;
    std::size_t bytes;
  };
  /// A sequence, as one input leaves it to the next.
  struct Handover {
    std::shared_ptr<SequenceState> sequence;
    bool has_gap;
  };

  void run_guarded(void (StageThreads::*loop)());
  void capture_loop();
  std::optional<Claim> claim_next_input();
  void capture(const std::shared_ptr<InputState>& input, Claim& claim);
  void process_loop();
  bool has_room(const std::deque<Pending>& pending) const;
  void submit(StageEvent& event);
  void finish(StageEvent event);
  void check_device() const;
  bool pass_on(BoundedQueue<StageEvent>& queue, StageEvent event);

  Processor& processor_;
  StageInputs inputs_;
  BoundedQueue<StageEvent> captured_{8};
  BoundedQueue<StageEvent> processed_{8};
  std::atomic<int> capturing_threads_;

  std::mutex mutex_;  ///< Guards the next four, and changes to `stopped_`.
  std::set<Source*> open_sources_;
  std::exception_ptr failure_;
  std::size_t next_input_ = 0;
  std::future<Handover> from_last_input_;
  std::atomic<bool> stopped_ = false;

  std::atomic<std::int64_t> captured_count_ = 0;
  std::atomic<std::int64_t> processed_count_ = 0;
  std::atomic<std::int64_t> dropped_count_ = 0;
  BusyTime capture_time_;
  BusyTime process_time_;
  std::vector<std::jthread> threads_;
};

}  // namespace fourcorner
