#include "batch/write/writer_pool.hpp"

#include <algorithm>

#include "core/messages.hpp"

namespace fourcorner::batch {
namespace {

bool is_input_error(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const InputError&) {
    return true;
  } catch (...) {
    return false;
  }
}

}  // namespace

WriterPool::WriterPool(int threads, Open open, Report report)
    : open_(std::move(open)), report_(std::move(report)), workers_(threads) {}

WriterPool::~WriterPool() {
  for (Worker& worker : workers_) worker.queue.cancel();
}

void WriterPool::dispatch(StageEvent event) {
  Worker*& assigned = worker_of_input_[event.input->index];
  if (assigned == nullptr) {
    assigned =
        &*std::min_element(workers_.begin(), workers_.end(),
                           [](const Worker& a, const Worker& b) { return a.inputs < b.inputs; });
    ++assigned->inputs;
  }
  Worker& worker = *assigned;
  if (!worker.thread.joinable()) worker.thread = std::jthread([this, &worker] { run(worker); });
  if (!event.result) worker_of_input_.erase(event.input->index);
  const std::size_t bytes = event.bytes();
  if (!worker.queue.push(std::move(event), bytes)) rethrow_failure();
}

void WriterPool::finish() {
  for (Worker& worker : workers_) worker.queue.close();
  for (Worker& worker : workers_) {
    if (worker.thread.joinable()) worker.thread.join();
  }
  rethrow_failure();
}

void WriterPool::interrupt() {
  interrupted_ = true;
  finish();
}

void WriterPool::run(Worker& worker) {
  try {
    std::map<std::size_t, OpenInput> open_inputs;
    while (std::optional<StageEvent> event = worker.queue.pop()) {
      if (interrupted_ && !event->input->info.live) continue;
      OpenInput& input = open_inputs[event->input->index];
      input.state = event->input;
      if (event->result) {
        busy_.measure([&] {
          event->last.apply(*event->result);
          write(input, *event->result);
        });
      } else {
        busy_.measure([&] { end(input, event->error); });
        open_inputs.erase(event->input->index);
        --worker.inputs;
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
    for (Worker& each : workers_) each.queue.cancel();
  }
}

void WriterPool::write(OpenInput& input, const Result& result) {
  if (input.error) return;
  try {
    if (!input.writer) input.writer = open_(*input.state);
    input.writer->write(result);
  } catch (...) {
    input.error = std::current_exception();
    if (input.writer) input.salvaged = input.writer->salvage();
    input.writer.reset();
    input.state->abandoned = true;
  }
}

void WriterPool::end(OpenInput& input, const std::exception_ptr& upstream_error) {
  std::exception_ptr error = input.error ? input.error : upstream_error;
  Written written = std::move(input.salvaged);
  try {
    if (!error && !input.writer) input.writer = open_(*input.state);
    // What a camera gave before it failed is kept.
    if (input.writer && (!error || input.state->info.live)) written = input.writer->finish();
  } catch (...) {
    error = std::current_exception();
    if (input.writer) written = input.writer->salvage();
  }
  input.writer.reset();
  InputOutcome& outcome = written.outcome;
  if (error) {
    written.error = diagnostic_of(error);
    written.is_inputs_fault = is_input_error(error);
  }
  if (outcome.frames > 0) {
    const std::vector<Diagnostic> of_source = input.state->warnings();
    outcome.diagnostics.insert(outcome.diagnostics.begin(), of_source.begin(), of_source.end());
  }
  report_(*input.state, std::move(written));
}

void WriterPool::rethrow_failure() {
  const std::lock_guard lock(failure_mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace fourcorner::batch
