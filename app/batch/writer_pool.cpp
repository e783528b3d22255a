#include "batch/writer_pool.hpp"

#include <algorithm>

#include "common/console.hpp"

namespace fourcorner::app {

WriterPool::WriterPool(int threads, Open open, Report report)
    : open_(std::move(open)), report_(std::move(report)), lanes_(threads) {}

WriterPool::~WriterPool() {
  for (Lane& lane : lanes_) lane.queue.cancel();
}

void WriterPool::dispatch(StageEvent event) {
  Lane*& assigned = lane_of_input_[event.input->index];
  if (assigned == nullptr) {
    assigned = &*std::min_element(lanes_.begin(), lanes_.end(),
                                  [](const Lane& a, const Lane& b) { return a.inputs < b.inputs; });
    ++assigned->inputs;
  }
  Lane& lane = *assigned;
  if (!lane.thread.joinable()) lane.thread = std::jthread([this, &lane] { run(lane); });
  if (!event.result) lane_of_input_.erase(event.input->index);
  const std::size_t bytes = event.bytes();
  if (!lane.queue.push(std::move(event), bytes)) rethrow_failure();
}

void WriterPool::finish() {
  for (Lane& lane : lanes_) lane.queue.close();
  for (Lane& lane : lanes_) {
    if (lane.thread.joinable()) lane.thread.join();
  }
  rethrow_failure();
}

void WriterPool::interrupt() {
  interrupted_ = true;
  finish();
}

void WriterPool::run(Lane& lane) {
  try {
    std::map<std::size_t, OpenInput> open_inputs;
    while (std::optional<StageEvent> event = lane.queue.pop()) {
      if (interrupted_ && !event->input->info.live) continue;
      OpenInput& input = open_inputs[event->input->index];
      input.state = event->input;
      if (event->result) {
        busy_.measure([&] { write(input, *event->result); });
      } else {
        busy_.measure([&] { end(input, event->error); });
        open_inputs.erase(event->input->index);
        --lane.inputs;
      }
    }
    for (auto& [index, input] : open_inputs) {
      if (input.state->info.live) end(input, nullptr);
    }
  } catch (...) {
    {
      const std::lock_guard lock(failure_mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
    for (Lane& each : lanes_) each.queue.cancel();
  }
}

void WriterPool::write(OpenInput& input, const Result& result) {
  if (input.error) return;
  try {
    if (!input.writer) input.writer = open_(*input.state);
    input.writer->write(result);
  } catch (...) {
    input.error = std::current_exception();
    input.writer.reset();
    input.state->abandoned = true;
  }
}

void WriterPool::end(OpenInput& input, const std::exception_ptr& upstream_error) {
  std::exception_ptr error = input.error ? input.error : upstream_error;
  Outcome outcome;
  try {
    if (!error && !input.writer) throw InputError("it has no frames");
    // What a camera gave before it failed is kept.
    if (input.writer && (!error || input.state->info.live)) outcome = input.writer->finish();
  } catch (...) {
    error = std::current_exception();
  }
  input.writer.reset();
  if (error) {
    outcome.status = Status::failed;
    outcome.error = message_of(error);
  }
  outcome.dropped_frames = input.state->dropped;
  report_(*input.state, outcome);
}

void WriterPool::rethrow_failure() {
  const std::lock_guard lock(failure_mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace fourcorner::app
