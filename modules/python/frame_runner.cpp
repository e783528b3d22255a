#include "python/frame_runner.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/frame_rules.hpp"
#include "core/stop_scope.hpp"
#include "engine/processor_access.hpp"
#include "engine/traits.hpp"
#include "motion/camera_path.hpp"
#include "python/interruptible.hpp"

namespace fourcorner::python {
namespace {

Processor make_processor(const Recipe& recipe) {
  try {
    return ProcessorAccess::make(recipe.options, recipe.images);
  } catch (const DeviceError& error) {
    throw UsageError(error.what());
  }
}

/// Of a stack with the axes time, channel, row and column.
std::size_t channels_of(const Frames& frames) {
  return frames.batch().size() == 2 ? frames.batch()[1] : 1;
}

void check_alignable(const Frames& frames, const AlignOptions& align, bool is_whole) {
  if (frames.batch().size() > (is_whole ? 2 : 1)) {
    throw InputError(is_whole ? "a stack can have only the axes of time and of channels before its "
                                "rows; align one plane at a time"
                              : "a Processor aligns a single channel; for several, use align");
  }
  if (std::cmp_greater_equal(align.channel, channels_of(frames))) {
    throw InputError(
        fmt::format("align.channel is {}, but the stack has no such channel; they count from 0, "
                    "along the second of four axes",
                    align.channel));
  }
}

/// Says which frame of a batch is at fault.
template <class Step>
void blaming(const Frames& frames, std::size_t index, Step step) {
  try {
    step();
  } catch (const InputError& error) {
    if (frames.batch().empty()) throw;
    throw InputError(fmt::format("frame {}: {}", index, error.what()));
  }
}

}  // namespace

FrameRunner::Engine::Engine(const Recipe& recipe)
    : backlog(std::make_shared<Backlog>(make_processor(recipe))) {}

FrameRunner::FrameRunner(Recipe recipe, double rate)
    : recipe_(std::move(recipe)),
      rate_(rate),
      swaps_colours_(recipe_.is_rgb && tells_colours_apart(recipe_.options)) {
  if (rate < 0 || !std::isfinite(rate)) throw UsageError("rate must be above 0");
  engine();
  may_warn_ = searches(recipe_.options) || recipe_.has_depth();
}

FrameRunner::~FrameRunner() {
  run_without_gil([&] { engine_.reset(); });
}

bool FrameRunner::gains_by_graphs() const { return fourcorner::gains_by_graphs(recipe_.options); }

void FrameRunner::allow_graphs(bool allow) {
  ProcessorAccess::allow_graphs(engine().processor, allow);
}

FrameRunner::Engine& FrameRunner::engine() {
  if (engine_.get() == nullptr) run_interruptibly([&] { engine_.get_or_make(recipe_); });
  return *engine_.get();
}

Results FrameRunner::run_next(const Array& array, std::uintptr_t stream, nb::handle allocate) {
  return run(array, stream, allocate, false);
}

Results FrameRunner::run_whole(const Array& array, std::uintptr_t stream, nb::handle allocate) {
  restart();
  return run(array, stream, allocate, true);
}

Results FrameRunner::run(const Array& array, std::uintptr_t stream, nb::handle allocate,
                         bool is_whole) {
  const Frames frames(array, swaps_colours_, stream);
  const Processor& own = engine().processor;
  recipe_.check_device(frames.device(), own.backend(), own.fallback_reason());
  const AlignOptions& align = recipe_.options.align;
  if (aligns(recipe_.options)) check_alignable(frames, align, is_whole);
  const bool looks_ahead =
      is_whole && aligns(recipe_.options) && (align.smooth > 0 || channels_of(frames) > 1);
  Results results(frames, recipe_.options, own.backend() == BackendChoice::cuda);
  const Target target = make_target(frames, allocate);
  const auto work = [&] { process(frames, target, looks_ahead, results); };
  if (own.backend() == BackendChoice::cuda && frames.count() == 1) {
    // Waking another thread can take longer than the frame, which could not be stopped anyway.
    run_without_gil(work);
  } else {
    run_interruptibly(work);
  }
  return results;
}

FrameRunner::Target FrameRunner::make_target(const Frames& frames, nb::handle allocate) const {
  if (!frames.device() || !wants_filtered(recipe_.options)) return {};
  const int type = filtered_type(frames.type(), recipe_.options);
  const auto array = allocate_filtered(allocate, frames.shape_for(type), frames.type(), type);
  return {static_cast<std::byte*>(const_cast<void*>(array.data())),
          array.nbytes() / frames.count()};
}

void FrameRunner::restart() {
  if (Engine* const own = engine_.get()) {
    own->sequence = std::make_shared<SequenceState>();
    own->next_index = 0;
  }
}

void FrameRunner::process(const Frames& frames, Target target, bool looks_ahead, Results& results) {
  const std::shared_ptr<Backlog>& backlog = engine_.get()->backlog;
  if (frames.device() && frames.count() == 1 && !looks_ahead) {
    const auto queue = [&] { blaming(frames, 0, [&] { submit(frames, 0, target, true); }); };
    return results.add_later(backlog->add(queue), backlog, may_warn_);
  }
  backlog->clear();
  try {
    pass(frames, target, {}, looks_ahead ? survey(frames) : std::vector<Alignment>(),
         [&](Result result) { results.add(frames, std::move(result), heap_); });
  } catch (...) {
    // The frames in flight read the caller's array, and a stop leaves plans half made.
    if (frames.count() > 1 || looks_ahead || StopScope::is_stopped()) engine_.reset();
    throw;
  }
}

/// As a batch run does, it measures the leading channel first. That gives each moment's alignment.
std::vector<Alignment> FrameRunner::survey(const Frames& frames) {
  Processor& own = engine_.get()->processor;
  const AlignOptions& align = recipe_.options.align;
  Options measuring = motion::only_measuring(recipe_.options);
  measuring.align.channel = 0;
  own.set_options(measuring);
  std::vector<Alignment> alignments(frames.count() / channels_of(frames));
  std::vector<motion::Waypoint> path;
  pass(frames, {}, {static_cast<std::size_t>(align.channel), channels_of(frames)}, {},
       [&](const Result& result) {
         Alignment& alignment = alignments[path.size()] = result.alignment.value_or(Alignment{});
         path.push_back({&alignment, result.input.time, result.input.size()});
       });
  if (align.smooth > 0) motion::steady(path, align.smooth);
  own.set_options(recipe_.options);
  restart();
  return alignments;
}

void FrameRunner::pass(const Frames& frames, Target target, Selection chosen,
                       const std::vector<Alignment>& alignments, const Take& take) {
  Engine& own = *engine_.get();
  const auto alignment_of = [&](std::size_t index) {
    return alignments.empty() ? std::nullopt
                              : std::optional(alignments[index / channels_of(frames)]);
  };
  std::size_t submitted = chosen.first;
  for (std::size_t collected = chosen.first; collected < frames.count(); collected += chosen.step) {
    StopScope::check();
    for (; submitted < frames.count() && own.processor.in_flight() < own.processor.capacity();
         submitted += chosen.step)
      blaming(frames, submitted,
              [&] { submit(frames, submitted, target, false, alignment_of(submitted)); });
    blaming(frames, collected, [&] { take(own.processor.collect()); });
  }
}

void FrameRunner::submit(const Frames& frames, std::size_t index, Target target, bool is_in_stream,
                         std::optional<Alignment> alignment) {
  Engine& own = *engine_.get();
  Frame frame = frames.at(index, own.processor);
  frame.index = own.next_index++;
  frame.time = rate_ > 0 ? static_cast<double>(frame.index) / rate_ : 0;
  frame.alignment = alignment;
  std::optional<Delivery> delivery;
  if (frames.device())
    delivery = {target.start + index * target.frame_bytes, swaps_colours_, is_in_stream};
  ProcessorAccess::submit(own.processor, std::move(frame), own.sequence, false, delivery);
}

}  // namespace fourcorner::python
