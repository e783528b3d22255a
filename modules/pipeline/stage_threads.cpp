#include "pipeline/stage_threads.hpp"

#include <deque>
#include <utility>

#include "core/stop_scope.hpp"

namespace fourcorner {

std::size_t StageEvent::bytes() const {
  if (!result) return 0;
  const auto size = [](const cv::Mat& image) {
    return image.empty() ? 0 : image.total() * image.elemSize();
  };
  const auto size_on_device = [](const DeviceImage& image) {
    return image.step * image.size.height;
  };
  return size_on_device(result->input.device_image) + size_on_device(result->device_filtered) +
         size(result->input.image) + size(result->filtered) + size(result->spectrum);
}

std::vector<Diagnostic> InputState::warnings() const {
  const std::lock_guard lock(mutex_);
  return warnings_;
}

void InputState::set_warnings(std::vector<Diagnostic> warnings) {
  const std::lock_guard lock(mutex_);
  warnings_ = std::move(warnings);
}

/// A live result that the next one refers to must not be dropped. So the process thread waits until
/// it is taken, and starts no frame that would go stale meanwhile. That leaves the dropping to the
/// queue before, and the next frame is matched across the gap.
static bool waits_for_taker(const InputState& input) {
  return input.drops_frames && input.sequence->builds_on_last_result();
}

/// An open source, which `stop` can reach to cancel it.
class StageThreads::Reading {
 public:
  Reading(StageThreads& stages, std::unique_ptr<Source> source)
      : stages_(stages), source_(std::move(source)) {
    const std::lock_guard lock(stages_.mutex_);
    stages_.open_sources_.insert(source_.get());
  }
  ~Reading() {
    const std::lock_guard lock(stages_.mutex_);
    stages_.open_sources_.erase(source_.get());
  }
  Reading(const Reading&) = delete;
  Reading& operator=(const Reading&) = delete;

  Source* operator->() const { return source_.get(); }

 private:
  StageThreads& stages_;
  std::unique_ptr<Source> source_;
};

/// A capture thread's hold on one input, which links it to the inputs on either side.
struct StageThreads::Claim {
  std::size_t index;
  std::shared_future<Handover> from_before;  ///< Valid if the input continues a sequence.
  std::promise<Handover> to_after;
  bool has_begun = false;
};

StageThreads::StageThreads(Processor& processor, StageInputs inputs)
    : processor_(processor),
      inputs_(std::move(inputs)),
      capturing_threads_(inputs_.capture_threads) {
  try {
    threads_.emplace_back([this] { run_guarded(&StageThreads::process_loop); });
    for (int i = 0; i < inputs_.capture_threads; ++i) {
      threads_.emplace_back([this] { run_guarded(&StageThreads::capture_loop); });
    }
  } catch (...) {
    stop();
    throw;
  }
}

StageThreads::~StageThreads() { stop(); }

std::optional<StageEvent> StageThreads::next() {
  if (auto event = processed_.pop()) return event;
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  return std::nullopt;
}

void StageThreads::stop() {
  processed_.cancel();
  captured_.cancel();
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  for (Source* source : open_sources_) source->cancel();
}

Statistics StageThreads::statistics() const {
  return {captured_count_, processed_count_, dropped_count_, capture_time_.seconds(),
          process_time_.seconds()};
}

/// For failures that belong to no one input, such as running out of memory in a queue.
void StageThreads::run_guarded(void (StageThreads::*loop)()) {
  try {
    (this->*loop)();
  } catch (...) {
    {
      const std::lock_guard lock(mutex_);
      failure_ = std::current_exception();
    }
    stop();
  }
}

std::optional<StageThreads::Claim> StageThreads::claim_next_input() {
  const std::lock_guard lock(mutex_);
  if (stopped_ || next_input_ == inputs_.count) return std::nullopt;
  std::promise<Handover> to_after;
  auto from_before = std::exchange(from_last_input_, to_after.get_future());
  if (!inputs_.continues || !inputs_.continues(next_input_)) from_before = {};
  return Claim{next_input_++, std::move(from_before), std::move(to_after)};
}

void StageThreads::capture_loop() {
  while (std::optional<Claim> claim = claim_next_input()) {
    StageEvent end{std::make_shared<InputState>()};
    end.input->index = claim->index;
    try {
      capture(end.input, *claim);
    } catch (...) {
      end.error = std::current_exception();
    }
    // An input that gave no frame passes on what it was given.
    const bool passes_by = !claim->has_begun && claim->from_before.valid();
    claim->to_after.set_value({passes_by ? claim->from_before.get().sequence : end.input->sequence,
                               end.error || !claim->has_begun});
    captured_.push(std::move(end));
  }
  if (--capturing_threads_ == 0) captured_.close();
}

void StageThreads::capture(const std::shared_ptr<InputState>& input, Claim& claim) {
  const Reading source(*this, capture_time_.measure([&] { return inputs_.open(input->index); }));
  input->info = source->info();
  input->drops_frames = input->info.live && inputs_.drops_stale_frames;

  while (!stopped_ && !input->abandoned) {
    Frame frame;
    const bool has_frame = capture_time_.measure([&] { return source->read(frame, processor_); });
    input->set_warnings(source->diagnostics());
    if (!has_frame) return;
    frame.captured = std::chrono::steady_clock::now();
    ++captured_count_;
    // Only now, so that the images of one sequence are still decoded side by side.
    if (!std::exchange(claim.has_begun, true) && claim.from_before.valid()) {
      input->sequence = claim.from_before.get().sequence;
      input->follows_gap = claim.from_before.get().has_gap;
    }
    if (!pass_on(captured_, {input, Result{.input = std::move(frame)}})) return;
  }
}

/// Keeps the back end full while frames are waiting, but never waits for one with work in flight.
void StageThreads::process_loop() {
  const auto on_device = ProcessorAccess::dedicate_thread(processor_);
  const StopScope scope(inputs_.abort);
  std::deque<Pending> pending;
  while (!stopped_) {
    std::optional<StageEvent> event;
    if (pending.empty()) {
      event = captured_.pop();
      if (!event) break;
    } else if (has_room(pending)) {
      event = captured_.try_pop();
    }
    if (event) {
      const std::size_t bytes = event->bytes();
      submit(*event);
      pending.push_back({std::move(*event), bytes});
    } else {
      finish(std::move(pending.front().event));
      pending.pop_front();
    }
  }
  processed_.close();
}

bool StageThreads::has_room(const std::deque<Pending>& pending) const {
  const StageEvent& oldest = pending.front().event;
  if (!oldest.result || processor_.in_flight() == processor_.capacity() ||
      waits_for_taker(*oldest.input))
    return false;
  std::size_t bytes = pending.back().bytes;
  for (const Pending& each : pending) bytes += each.bytes;
  constexpr std::size_t mebibyte = 1 << 20;
  // Four large frames keep a GPU busy, but up to 1080p grey its kernels are too short for that. On
  // the CPU, more at once make each of them later.
  if (processor_.backend() != BackendChoice::cpu)
    return processor_.in_flight() < 4 || bytes <= 20 * mebibyte;
  return !oldest.input->info.live && bytes <= 200 * mebibyte;
}

void StageThreads::submit(StageEvent& event) {
  if (!event.result) return;
  try {
    process_time_.measure([&] {
      Frame& frame = event.result->input;
      if (std::exchange(event.input->follows_gap, false)) event.input->sequence->on_gap();
      const bool keeps =
          inputs_.keeps_on_device && inputs_.keeps_on_device(event.input->info, frame);
      ProcessorAccess::submit(processor_, std::move(frame), event.input->sequence, keeps);
    });
  } catch (...) {
    event.result.reset();
    event.error = std::current_exception();
  }
}

void StageThreads::finish(StageEvent event) {
  if (event.result) {
    try {
      event.result =
          process_time_.measure([&] { return ProcessorAccess::collect(processor_, event.last); });
      ++processed_count_;
    } catch (...) {
      event.result.reset();
      event.error = std::current_exception();
    }
  }
  InputState& input = *event.input;
  if (input.ended) return;
  if (event.error && inputs_.count > 1) check_device();
  if (!event.result) input.abandoned = input.ended = true;
  const bool must_be_taken = event.result && waits_for_taker(input);
  pass_on(processed_, std::move(event));
  if (must_be_taken) processed_.wait_until_empty();
}

/// One input's failure may be the GPU's, which would fail every input that is left.
void StageThreads::check_device() const {
  try {
    ProcessorAccess::check_usable(processor_);
  } catch (const DeviceError& error) {
    throw DeviceError(
        Diagnostic{codes::gpu_lost, std::string("the GPU has stopped working: ") + error.what()});
  }
}

bool StageThreads::pass_on(BoundedQueue<StageEvent>& queue, StageEvent event) {
  if (event.result && event.input->drops_frames) {
    const auto dropped = static_cast<std::int64_t>(queue.drop_if([&](const StageEvent& waiting) {
      if (!waiting.result || waiting.input != event.input) return false;
      // A cut must outlive the frame that marked it.
      if (waiting.result->input.starts_sequence) event.result->input.starts_sequence = true;
      return true;
    }));
    dropped_count_ += dropped;
  }
  const std::size_t bytes = event.bytes();
  return queue.push(std::move(event), bytes);
}

}  // namespace fourcorner
