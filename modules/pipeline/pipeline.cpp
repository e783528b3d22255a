#include "fourcorner/pipeline.hpp"

#include <deque>
#include <opencv2/core/utility.hpp>

#include "engine/processor_access.hpp"
#include "io/inputs.hpp"
#include "pipeline/stage_threads.hpp"

namespace fourcorner {

struct Pipeline::State {
  State(Processor given_processor, std::unique_ptr<Source> given_source)
      : processor(std::move(given_processor)),
        source(std::move(given_source)),
        stages(processor, {.open = [this](std::size_t /*index*/) { return std::move(source); }}) {}

  /// A taker that has fallen behind finishes the waiting results side by side. A GPU finds corners
  /// faster than one core can list them.
  std::deque<StageEvent> take_waiting() {
    std::deque<StageEvent> events;
    constexpr std::size_t most_at_once = 8;
    for (std::optional<StageEvent> event = stages.next(); event; event = stages.next_if_waiting()) {
      const bool is_worth_it = event->last.list && !event->input->info.live;
      events.push_back(std::move(*event));
      if (!is_worth_it || events.size() == most_at_once) break;
    }
    const auto finish = [&](const cv::Range& own) {
      for (int i = own.start; i < own.end; ++i) {
        if (events[i].result) events[i].last.apply(*events[i].result);
      }
    };
    const cv::Range all(0, static_cast<int>(events.size()));
    all.size() > 2 ? cv::parallel_for_(all, finish, 4) : finish(all);
    return events;
  }

  std::deque<StageEvent> taken;
  std::atomic<bool> is_stopped = false;
  Processor processor;
  std::unique_ptr<Source> source;
  StageThreads stages;
};

Pipeline::Pipeline(Processor processor, std::unique_ptr<Source> source) {
  if (!source) throw Error("a Pipeline needs a source");
  if (processor.in_flight() > 0)
    throw Error("a Pipeline needs a Processor with no frame in flight");
  state_ = std::make_unique<State>(std::move(processor), std::move(source));
}

Pipeline::Pipeline(Processor processor, const std::string& input) {
  std::unique_ptr<Source> source =
      io::open_source(input, ProcessorAccess::decoding(processor), io::ErrorText::name_and_cause);
  *this = Pipeline(std::move(processor), std::move(source));
}

Pipeline::~Pipeline() = default;
Pipeline::Pipeline(Pipeline&& other) noexcept = default;
Pipeline& Pipeline::operator=(Pipeline&& other) noexcept = default;

std::optional<Result> Pipeline::next() {
  std::deque<StageEvent>& taken = state_->taken;
  if (state_->is_stopped) taken.clear();
  if (taken.empty()) taken = state_->take_waiting();
  if (taken.empty()) return std::nullopt;
  StageEvent event = std::move(taken.front());
  taken.pop_front();
  if (!event.result) stop();
  if (event.error) std::rethrow_exception(event.error);
  return std::move(event.result);
}

bool Pipeline::ready(std::chrono::milliseconds timeout) {
  return !state_->taken.empty() || state_->stages.ready(timeout);
}

void Pipeline::set_options(const Options& options) { state_->processor.set_options(options); }

void Pipeline::stop() {
  state_->is_stopped = true;
  state_->stages.stop();
}

Statistics Pipeline::statistics() const { return state_->stages.statistics(); }

}  // namespace fourcorner
