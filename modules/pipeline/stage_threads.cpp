#include "pipeline/stage_threads.hpp"

#include <utility>

namespace fourcorner {

std::size_t StageEvent::bytes() const {
  if (!result) return 0;
  const auto size = [](const cv::Mat& image) {
    return image.empty() ? 0 : image.total() * image.elemSize();
  };
  const DeviceImage& on_device = result->input.device_image;
  return on_device.step * on_device.size.height + size(result->input.image) +
         size(result->filtered) + size(result->spectrum);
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
  turn_changed_.notify_all();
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

void StageThreads::capture_loop() {
  for (std::size_t index = next_input_++; index < inputs_.count && !stopped_;
       index = next_input_++) {
    StageEvent end{std::make_shared<InputState>()};
    end.input->index = index;
    try {
      capture(end.input);
    } catch (...) {
      end.error = std::current_exception();
    }
    wait_for_turn(index);
    captured_.push(std::move(end));
    end_turn();
  }
  if (--capturing_threads_ == 0) captured_.close();
}

void StageThreads::capture(const std::shared_ptr<InputState>& input) {
  const Reading source(*this, capture_time_.measure([&] { return inputs_.open(input->index); }));
  input->info = source->info();
  while (!stopped_ && !input->abandoned) {
    Frame frame;
    if (!capture_time_.measure([&] { return source->read(frame, processor_); })) return;
    frame.captured = std::chrono::steady_clock::now();
    ++captured_count_;
    wait_for_turn(input->index);
    if (!pass_on(captured_, {input, Result{.input = std::move(frame)}})) return;
  }
}

void StageThreads::wait_for_turn(std::size_t input) {
  if (!inputs_.continues) return;
  std::unique_lock lock(mutex_);
  turn_changed_.wait(lock, [&] { return stopped_ || turn_ == input; });
}

void StageThreads::end_turn() {
  const std::lock_guard lock(mutex_);
  ++turn_;
  turn_changed_.notify_all();
}

bool StageThreads::starts_sequence(const std::shared_ptr<InputState>& input) {
  const std::shared_ptr<InputState> last = std::exchange(last_input_, input);
  if (!inputs_.continues || last == input) return false;
  const auto is_still = [](const InputState& each) {
    return each.info.frame_rate == 0 && each.info.frame_count == 1;
  };
  return !(last && last->index + 1 == input->index && is_still(*last) && is_still(*input) &&
           inputs_.continues(input->index));
}

/// Keeps the back end full while frames are waiting, but never waits for one with work in flight.
void StageThreads::process_loop() {
  std::deque<StageEvent> pending;
  while (!stopped_) {
    std::optional<StageEvent> event;
    if (pending.empty()) {
      event = captured_.pop();
      if (!event) break;
    } else if (pending.front().result && processor_.in_flight() < processor_.capacity()) {
      event = captured_.try_pop();
    }
    if (event) {
      submit(*event);
      pending.push_back(std::move(*event));
    } else {
      finish(std::move(pending.front()));
      pending.pop_front();
    }
  }
  processed_.close();
}

void StageThreads::submit(StageEvent& event) {
  if (!event.result) return;
  if (starts_sequence(event.input)) event.result->input.starts_sequence = true;
  try {
    process_time_.measure([&] { processor_.submit(std::move(event.result->input)); });
  } catch (...) {
    event.result.reset();
    event.error = std::current_exception();
  }
}

void StageThreads::finish(StageEvent event) {
  if (event.result) {
    try {
      event.result = process_time_.measure([&] { return processor_.collect(); });
      ++processed_count_;
    } catch (...) {
      event.result.reset();
      event.error = std::current_exception();
    }
  }
  InputState& input = *event.input;
  if (input.ended) return;
  if (!event.result) input.abandoned = input.ended = true;
  pass_on(processed_, std::move(event));
}

bool StageThreads::pass_on(BoundedQueue<StageEvent>& queue, StageEvent event) {
  if (event.result && event.input->info.live) {
    const auto dropped = static_cast<std::int64_t>(queue.drop_if(
        [&](const StageEvent& waiting) { return waiting.result && waiting.input == event.input; }));
    event.input->dropped += dropped;
    dropped_count_ += dropped;
  }
  const std::size_t bytes = event.bytes();
  return queue.push(std::move(event), bytes);
}

}  // namespace fourcorner
