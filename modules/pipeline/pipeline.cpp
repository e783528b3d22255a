#include "fourcorner/pipeline.hpp"

#include "engine/processor_access.hpp"
#include "io/inputs.hpp"
#include "pipeline/stage_threads.hpp"

namespace fourcorner {

struct Pipeline::State {
  State(Processor given_processor, std::unique_ptr<Source> given_source)
      : processor(std::move(given_processor)),
        source(std::move(given_source)),
        stages(processor, {.open = [this](std::size_t /*index*/) { return std::move(source); }}) {}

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
  std::optional<StageEvent> event = state_->stages.next();
  if (!event) return std::nullopt;
  if (!event->result) stop();
  if (event->error) std::rethrow_exception(event->error);
  if (event->result) event->last.apply(*event->result);
  return std::move(event->result);
}

bool Pipeline::ready(std::chrono::milliseconds timeout) { return state_->stages.ready(timeout); }
void Pipeline::set_options(const Options& options) { state_->processor.set_options(options); }
void Pipeline::stop() { state_->stages.stop(); }
Statistics Pipeline::statistics() const { return state_->stages.statistics(); }

}  // namespace fourcorner
