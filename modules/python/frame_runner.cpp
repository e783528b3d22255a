#include "python/frame_runner.hpp"

#include <fmt/format.h>

#include <numeric>

#include <cmath>
#include <utility>

#include "core/frame_rules.hpp"
#include "core/stop_scope.hpp"
#include "engine/processor_access.hpp"
#include "engine/sequence/context.hpp"
#include "engine/sequence/survey.hpp"
#include "engine/traits.hpp"
#include "python/interruptible.hpp"

namespace fourcorner::python {
namespace {

Processor make_processor(const Options& options, NamedImages images) {
  try {
    return ProcessorAccess::make(options, std::move(images));
  } catch (const DeviceError& error) {
    throw UsageError(error.what());
  }
}

/// `axes` names those of the batch. Without them the first is time, and any others count as
/// channels.
std::shared_ptr<const Recording> recording_of(const Frames& frames, const std::string& axes) {
  std::vector<Page> pages(frames.count());
  for (int i = 0; i < std::ssize(pages); ++i) {
    StackPlace place;
    int left = i;
    int channels = 1;
    for (std::size_t axis = frames.batch().size(); axis-- > 0;) {
      const auto length = static_cast<int>(frames.batch()[axis]);
      const char name = !axes.empty() ? axes.at(axis) : axis == 0 ? 'T' : 'C';
      if (name == 'T') place.time = left % length;
      if (name == 'Z') place.plane = left % length;
      if (name == 'C') place.channel += left % length * std::exchange(channels, channels * length);
      left /= length;
    }
    pages[i] = {{0, i}, place};
  }
  return std::make_shared<Recording>(Recording::Kind::axes, std::vector<std::string>(1),
                                     std::move(pages));
}

void check_alignable(const Frames& frames, const std::string& axes, const AlignOptions& align,
                     bool is_whole) {
  const Shape& batch = frames.batch();
  if (!axes.empty() && axes.size() != batch.size())
    throw InputError(
        fmt::format("axes is {}YX, but the stack has {} axes before its rows", axes, batch.size()));
  if (axes.empty() && batch.size() > (is_whole ? 2 : 1)) {
    throw InputError(is_whole ? "a stack can have only the axes of time and of channels before its "
                                "rows, unless `axes` names them"
                              : "a Processor aligns a single channel; for several, use align");
  }
  const std::size_t channels = axes.empty() ? 1 : axes.find('C');
  if (std::cmp_greater_equal(align.channel, channels < batch.size() ? batch[channels] : 1)) {
    throw InputError(
        fmt::format("align.channel is {}, but the stack has no such channel; they count from 0, "
                    "along the second of four axes or the C of `axes`",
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

FrameRunner::Engine::Engine(const Options& options, NamedImages images)
    : backlog(std::make_shared<Backlog>(make_processor(options, std::move(images)))) {}

FrameRunner::FrameRunner(Recipe recipe, double rate, std::string axes)
    : recipe_(std::move(recipe)),
      rate_(rate),
      axes_(std::move(axes)),
      swaps_colours_(recipe_.is_rgb && tells_colours_apart(recipe_.options)) {
  if (rate < 0 || !std::isfinite(rate)) throw UsageError("rate must be above 0");
  recipe_.refuse_channels();
  told_.time = NAN;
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
  // The images are those of whichever recipe it has by then.
  const NamedImages images = [this](const std::string& name, Named kind) {
    return recipe_.images(name, kind);
  };
  if (engine_.get() == nullptr)
    run_interruptibly([&] { engine_.get_or_make(recipe_.options, images); });
  return *engine_.get();
}

void FrameRunner::tell(std::optional<Array> mask, std::optional<double> time,
                       const std::vector<std::array<float, 2>>& start,
                       std::vector<std::int64_t> end,
                       std::optional<std::array<double, 9>> prediction,
                       const std::optional<std::vector<std::array<float, 4>>>& points) {
  Frame told;
  told.time = time.value_or(NAN);
  FramePool pool;
  if (mask) told.mask = Frames(*mask, false).at(0, pool).image.clone();
  for (const auto& [x, y] : start) told.tracks.start.emplace_back(x, y);
  told.tracks.end = std::move(end);
  if (prediction) told.tracks.prediction = cv::Matx33d(prediction->data());
  if (points) {
    told.keypoints.emplace();
    for (const auto& [x, y, angle, octave] : *points)
      told.keypoints->emplace_back(x, y, 31 * std::pow(recipe_.options.features.scale, octave),
                                   angle, 0, cvRound(octave));
  }
  told_ = std::move(told);
}

void FrameRunner::set_recipe(Recipe recipe) {
  if (recipe.options.backend != recipe_.options.backend ||
      recipe.options.device != recipe_.options.device)
    throw UsageError("a Processor keeps its backend and its device; make another one");
  recipe.refuse_channels();
  Engine& own = engine();
  std::swap(recipe_, recipe);
  try {
    run_without_gil([&] {
      own.backlog->clear();
      own.processor.set_options(recipe_.options);
    });
  } catch (...) {
    recipe_ = std::move(recipe);
    throw;
  }
  swaps_colours_ = recipe_.is_rgb && tells_colours_apart(recipe_.options);
  may_warn_ = searches(recipe_.options) || recipe_.has_depth();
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
  if (aligns(recipe_.options)) check_alignable(frames, axes_, align, is_whole);
  Results results(frames, recipe_.options, own.backend() == BackendChoice::cuda);
  const Target target = make_target(frames, allocate);
  const auto work = [&] { process(frames, target, is_whole, results); };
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
  const int type = recipe_.filtered_type(frames.type(), false);
  const auto array =
      allocate_filtered(allocate, frames.shape_for(type, frames.size()), frames.type(), type);
  return {static_cast<std::byte*>(const_cast<void*>(array.data())),
          array.nbytes() / frames.count()};
}

void FrameRunner::restart() {
  if (Engine* const own = engine_.get()) {
    own->sequence = std::make_shared<SequenceState>();
    own->next_index = 0;
  }
}

void FrameRunner::process(const Frames& frames, Target target, bool is_whole, Results& results) {
  Engine& own = *engine_.get();
  const Options& options = recipe_.options;
  const bool aligns_whole = is_whole && aligns(options);
  const bool needs_context =
      is_whole && frames.count() > 1 && sequence::ContextReader::is_needed(options, frames.type());
  const auto recording = aligns_whole || needs_context ? recording_of(frames, axes_) : nullptr;
  const bool is_given = aligns_whole && sequence::RecordingAligner::takes(options, *recording);
  const bool looks_ahead = aligns_whole && (options.align.smooth > 0 || options.align.crop ||
                                            (recording->lengths()[2] > 1 && !is_given));
  auto& aligner = own.aligners.at(frames.device() ? 1 : 0);
  if (is_given && !aligner)
    aligner = std::make_unique<sequence::RecordingAligner>(options, recipe_.images, false);
  if (is_given) aligner->start(recording);
  const FetchFrame unmoved = [&](PageId page) { return frames.at(page.frame, own.processor); };
  const FetchFrame stored = [&](PageId page) {
    return is_given ? aligner->read(page, unmoved) : unmoved(page);
  };
  if (frames.device() && frames.count() == 1 && !looks_ahead && !is_given) {
    const auto queue = [&] {
      Frame frame = frames.at(0, own.processor);
      // No frame follows a whole array, so none needs a copy of this one.
      if (is_whole) frame.context = std::make_shared<FrameContext>();
      blaming(frames, 0, [&] { submit(std::move(frame), 0, target, true); });
    };
    return results.add_later(own.backlog->add(queue), own.backlog, may_warn_);
  }
  own.backlog->clear();
  std::optional<sequence::ContextReader> context;
  if (needs_context) context.emplace(options, recipe_.images, recording);
  std::optional<sequence::AlignmentSurvey> survey;
  const auto page_of = [](std::size_t index) {
    return PageId{0, static_cast<std::int64_t>(index)};
  };
  const auto fetch = [&](std::size_t index) {
    Frame frame = (context ? context->read(page_of(index), stored) : stored(page_of(index)))
                      .value_or(Frame{});
    if (survey) frame.alignment = survey->alignment_of(page_of(index));
    return frame;
  };
  std::vector<std::size_t> all(frames.count());
  std::iota(all.begin(), all.end(), 0);
  try {
    if (looks_ahead) {
      sequence::AlignmentSurvey measured(recording, options.align);
      std::vector<std::size_t> leaders = all;
      std::erase_if(leaders, [&](std::size_t index) { return !measured.leads(page_of(index)); });
      // These frames have no places, so all of them count as the leading channel.
      Options measuring = sequence::AlignmentSurvey::only_measuring(options);
      measuring.align.channel = 0;
      own.processor.set_options(measuring);
      pass(frames, {}, leaders, fetch, [&](const Result& result) {
        measured.add(page_of(leaders[result.input.index]), result);
      });
      measured.finish();
      survey = std::move(measured);
      own.processor.set_options(options);
      restart();
    }
    pass(frames, target, all, fetch,
         [&](Result result) { results.add(frames, std::move(result), own.heap); });
    if (is_given) aligner->forget_planes();
  } catch (...) {
    // The frames in flight read the caller's array, and a stop leaves plans half made.
    if (frames.count() > 1 || looks_ahead || StopScope::is_stopped()) engine_.reset();
    throw;
  }
}

void FrameRunner::pass(const Frames& frames, Target target, const std::vector<std::size_t>& indices,
                       const std::function<Frame(std::size_t)>& fetch, const Take& take) {
  Processor& own = engine_.get()->processor;
  auto next = indices.begin();
  for (const std::size_t index : indices) {
    StopScope::check();
    for (; next != indices.end() && own.in_flight() < own.capacity(); ++next)
      blaming(frames, *next, [&] { submit(fetch(*next), *next, target, false); });
    blaming(frames, index, [&] { take(own.collect()); });
  }
}

void FrameRunner::submit(Frame frame, std::size_t index, Target target, bool is_in_stream) {
  Engine& own = *engine_.get();
  frame.index = own.next_index++;
  frame.time = rate_ > 0 ? static_cast<double>(frame.index) / rate_ : 0;
  if (!std::isnan(told_.time)) frame.time = std::exchange(told_.time, NAN);
  frame.mask = std::exchange(told_.mask, {});
  frame.tracks = std::exchange(told_.tracks, {});
  frame.keypoints = std::exchange(told_.keypoints, {});

  std::optional<Delivery> delivery;
  if (frame.on_device())
    delivery = {target.start + index * target.frame_bytes, swaps_colours_, is_in_stream};
  ProcessorAccess::submit(own.processor, std::move(frame), own.sequence, false, delivery);
}

}  // namespace fourcorner::python
