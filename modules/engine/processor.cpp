#include "fourcorner/processor.hpp"

#include <deque>
#include <mutex>
#include <ranges>
#include <utility>

#include "algo/keypoints.hpp"
#include "core/frame_rules.hpp"
#include "cpu/backend.hpp"
#include "engine/backends.hpp"
#include "engine/chroma_filter.hpp"
#include "engine/crop.hpp"
#include "engine/processor_access.hpp"
#include "engine/sequence/frame_tiles.hpp"
#include "engine/sequence/state.hpp"
#include "engine/snapshot.hpp"
#include "engine/zero_padding.hpp"
#include "filter/report.hpp"
#include "motion/match_model.hpp"

namespace fourcorner {
namespace {

/// Says what the result's pixels mean.
void describe(const Options& options, Result& result) {
  result.info = result.input.info;
  if (options.color == Color::gray) result.info.bands = {};
  if (!result.alignment) return;
  if (!result.alignment->found)
    result.diagnostics.push_back({codes::no_transform, "align found no transform"});
  if (options.align.crop && result.alignment->crop.empty())
    result.diagnostics.push_back(
        {codes::not_cropped,
         "nothing was cropped, since that takes a whole recording whose frames all overlap"});
  result.info.warp = result.alignment->warp;
  const double zoom = result.alignment->zoom;
  result.info.zoom *= zoom;
  result.info.resolution.x *= zoom;
  result.info.resolution.y *= zoom;
  result.info.voxel.xy /= zoom;
}

/// Most 8-bit pictures with black corners are meant to have them, and a look at a frame on the GPU
/// takes longer than a linear filter. So those are searched only if the rim would ring.
bool is_padded(const Frame& frame, const Options& options) {
  if (options.missing.rule != MissingRule::automatic || frame.info.no_data) return false;
  const auto any_filter = [&](auto test) { return std::ranges::any_of(options.filters, test); };
  if (frame.on_device()) {
    return any_filter(
               [](const Filter& each) { return filter::descriptor_of(each).gives_floats; }) &&
           has_zero_padding(host_pixels(options.device, frame));
  }
  return (frame.image.depth() != CV_8U ||
          any_filter([](const Filter& each) { return filter::psf_use(each).spreads > 0; })) &&
         has_zero_padding(frame.image);
}

void keep_describable(Frame& frame, const FeatureOptions& features) {
  if (!frame.keypoints) return;
  if (features.detector != Detector::orb)
    throw InputError("only ORB describes points; set features.detector to orb");
  const algo::Pyramid pyramid({frame.size().width, frame.size().height}, features);
  std::erase_if(*frame.keypoints,
                [&](const cv::KeyPoint& each) { return !algo::can_describe(each, pyramid); });
}

/// The back ends know only whole pixels of a level.
void restore_given_points(Result& result) {
  for (std::size_t i = 0; result.input.keypoints && i < result.keypoints.size(); ++i) {
    const float angle = result.keypoints[i].angle;
    result.keypoints[i] = (*result.input.keypoints)[i];
    result.keypoints[i].angle = angle;
  }
}

std::shared_ptr<const Snapshot> without_filters(Snapshot settings, int input_type) {
  settings.options.filters.clear();
  settings.options.features.range = detection_range(input_type, settings.options);
  return std::make_shared<const Snapshot>(std::move(settings));
}

}  // namespace

struct Processor::State {
  struct InFlight {
    std::shared_ptr<const Snapshot> settings;
    std::shared_ptr<SequenceState> sequence;
    cv::Mat untiled;  ///< The input, if the back end was given it filtered.
    std::int64_t clipped_in_tiles;
    bool has_chroma;
    std::shared_ptr<Result> from_cpu;  ///< It is set if the GPU had no room for the frame.
    std::future<Result> collected_early{};
  };

  State(const Options& options, NamedImages named)
      : images(std::move(named)),
        settings(std::make_shared<Snapshots>(options, images)),
        chosen(choose_backend(options)),
        room(room_on(backend.kind(), options.device)),
        may_use_cpu(options.backend == BackendChoice::automatic) {}

  std::shared_ptr<Snapshots> current_settings() {
    const std::lock_guard lock(settings_mutex);
    return settings;
  }

  /// It must be the oldest that the back end has.
  Result collect(const InFlight& frame, ListKeypoints* later = nullptr) {
    try {
      const auto planes = frame.has_chroma ? std::optional(chroma.collect()) : std::nullopt;
      Result result = frame.from_cpu     ? std::move(*frame.from_cpu)
                      : later != nullptr ? backend.collect_unlisted(*later)
                                         : backend.collect();
      if (!frame.untiled.empty()) {
        if (measures_change) result.change = change_between(frame.untiled, result.input.image);
        result.input.image = frame.untiled;
      }
      result.diagnostics.insert(result.diagnostics.end(), frame.settings->warnings.begin(),
                                frame.settings->warnings.end());
      std::ranges::copy(frame.settings->findings, std::back_inserter(result.findings));
      result.clipped += frame.clipped_in_tiles;
      if (const auto context = std::exchange(result.input.context, nullptr)) {
        result.clipped += context->clipped;
        for (const Finding& each : context->findings | std::views::reverse) {
          std::vector<Finding>& list = each.is_applied ? result.findings : result.doubtful;
          list.insert(list.begin(), each);
        }
        result.diagnostics.insert(result.diagnostics.begin(), context->diagnostics.begin(),
                                  context->diagnostics.end());
      }
      filter::list_by_kind(result);
      describe(frame.settings->options, result);
      if (planes) planes->add_to(result);
      restore_given_points(result);
      frame.sequence->complete(*frame.settings, result);
      result.warnings = sentences_of(result.diagnostics);
      crop_result(result, frame.settings->options.features.match.against == MatchTarget::previous);
      return result;
    } catch (...) {
      frame.sequence->on_failed_collect();
      throw;
    }
  }

  /// Returns the result if the CPU had to make it. That takes a frame which builds on no other.
  std::shared_ptr<Result> hand_over(Submission& submission) {
    const bool is_free = may_use_cpu && !submission.frame.on_device() &&
                         !submission.keeps_on_device && !submission.align && !submission.tracks &&
                         !submission.sequence && !submission.delivery;
    try {
      backend.submit(std::move(submission));
      return nullptr;
    } catch (const DeviceError& error) {
      if (!is_free || error.diagnostic().code != codes::gpu_memory) throw;
    }
    if (!cpu) cpu = cpu::make_backend();
    cpu->submit(std::move(submission));  // NOLINT(bugprone-use-after-move): it was left whole.
    const auto result = std::make_shared<Result>(cpu->collect());
    result->diagnostics.push_back(done_on_cpu());
    return result;
  }

  void wait_for_leader(const SequenceState& sequence, const Options& options, const Frame& frame) {
    for (InFlight& earlier : in_flight) {
      if (!sequence.awaits_leader(options, frame)) return;
      if (earlier.collected_early.valid()) continue;
      std::packaged_task<Result()> task([&] { return collect(earlier); });
      earlier.collected_early = task.get_future();
      task();
    }
  }

  const NamedImages images;
  std::mutex settings_mutex;
  std::shared_ptr<Snapshots> settings;
  ChosenBackend chosen;
  Backend& backend = *chosen.backend;
  const double room;
  bool may_use_cpu;
  std::unique_ptr<Backend> cpu;
  ChromaFilter chroma;
  bool keeps_on_device = false;
  bool counts_clipped = false;
  bool measures_change = false;
  std::deque<InFlight> in_flight;
  /// For the frames of the public `submit`.
  const std::shared_ptr<SequenceState> own_sequence = std::make_shared<SequenceState>();
};

Processor::Processor(const Options& options, ImageLookup lookup)
    : state_(std::make_unique<State>(options, images_from(std::move(lookup)))) {}
Processor::Processor(std::unique_ptr<State> state) : state_(std::move(state)) {}
Processor::~Processor() = default;
Processor::Processor(Processor&& other) noexcept = default;
Processor& Processor::operator=(Processor&& other) noexcept = default;

Processor ProcessorAccess::make(const Options& options, NamedImages images) {
  return Processor(std::make_unique<Processor::State>(options, std::move(images)));
}

Result Processor::process(const cv::Mat& image) {
  if (in_flight() > 0) throw Error("process() needs all submitted frames to be collected first");
  submit({.image = image});
  return collect();
}

void Processor::submit(Frame frame) {
  ProcessorAccess::submit(*this, std::move(frame), state_->own_sequence, false);
}

void ProcessorAccess::submit(Processor& processor, Frame frame,
                             const std::shared_ptr<SequenceState>& sequence, bool keeps_on_device,
                             std::optional<Delivery> delivery) {
  if (processor.in_flight() == processor.capacity())
    throw Error("submit() with capacity() frames in flight; collect one");
  Processor::State& state = *processor.state_;
  std::shared_ptr<const Snapshot> settings;
  cv::Mat untiled;
  std::int64_t clipped = 0;
  bool has_chroma = false;
  std::shared_ptr<Result> from_cpu;
  try {
    const std::shared_ptr<Snapshots> current = state.current_settings();
    check_frame(frame);
    if (is_padded(frame, current->options())) frame.info.no_data = 0;
    sequence->add_saved_alignment(current->options(), state.images, frame);
    sequence->add_context(current->options(), state.images, frame);
    settings = current->for_frame(frame);
    const bool has_own_mask = !frame.mask.empty();
    if (!has_own_mask) frame.mask = settings->mask;
    check_region(settings->options.region, frame.size());
    check_mask(frame.mask, has_own_mask ? "" : settings->options.features.mask, frame.size());
    keep_describable(frame, settings->options.features);
    mask_to_crop(frame, detects(settings->options));
    if (const cv::Mat tiled =
            filter_in_tiles(frame, settings->options, state.backend.kind(), state.room, clipped);
        !tiled.empty()) {
      settings = without_filters(*settings, frame.type());
      untiled = std::exchange(frame.image, tiled);
    }
    state.wait_for_leader(*sequence, settings->options, frame);
    const bool may_clip = !settings->options.filters.empty() &&
                          CV_MAT_DEPTH(filtered_type(frame.type(), settings->options)) <= CV_16U;
    const std::optional<Frame> with_chroma =
        ChromaFilter::takes(frame, settings->options) ? std::optional(frame) : std::nullopt;
    Submission submission{
        .frame = std::move(frame),
        .settings = settings,
        .keeps_on_device = keeps_on_device || state.keeps_on_device,
        .delivery = delivery,
        .counts_clipped = state.counts_clipped && may_clip,
        .measures_change = state.measures_change && !settings->options.filters.empty()};
    sequence->begin(submission);
    from_cpu = state.hand_over(submission);
    has_chroma = with_chroma.has_value();
    if (has_chroma) {
      state.chroma.submit(*with_chroma, settings->options, state.backend.kind(),
                          {state.counts_clipped, state.measures_change});
    }
  } catch (...) {
    sequence->on_gap();
    throw;
  }
  state.in_flight.push_back(
      {std::move(settings), sequence, untiled, clipped, has_chroma, from_cpu});
}

Result Processor::collect() {
  LastSteps last;
  Result result = ProcessorAccess::collect(*this, last);
  last.apply(result);
  return result;
}

void LastSteps::apply(Result& result) const {
  if (list) list(result.keypoints);
  motion::fit_model(result.keypoints, model, max_error, result.matches);
}

Result ProcessorAccess::collect(Processor& processor, LastSteps& last) {
  if (processor.in_flight() == 0) throw Error("collect() with no frame in flight");
  Processor::State& state = *processor.state_;
  Processor::State::InFlight oldest = std::move(state.in_flight.front());
  state.in_flight.pop_front();
  const MatchOptions& match = oldest.settings->options.features.match;
  last = {match.model, match.max_error};
  if (oldest.collected_early.valid()) return oldest.collected_early.get();
  // Cropping moves the keypoints.
  return state.collect(oldest, aligns(oldest.settings->options) ? nullptr : &last.list);
}

void ProcessorAccess::discard(Processor& processor) {
  if (processor.in_flight() == 0) throw Error("discard() with no frame in flight");
  Processor::State& state = *processor.state_;
  const Processor::State::InFlight& oldest = state.in_flight.front();
  const Options& options = oldest.settings->options;
  if (oldest.collected_early.valid() || oldest.has_chroma || oldest.from_cpu ||
      measures_motion(options) || options.features.match.against == MatchTarget::previous) {
    LastSteps unused;
    collect(processor, unused);
    return;
  }
  state.in_flight.pop_front();
  state.backend.discard();
}

void Processor::set_options(const Options& options) {
  auto snapshot = std::make_shared<Snapshots>(options, state_->images);
  const std::lock_guard lock(state_->settings_mutex);
  state_->settings.swap(snapshot);
}

cv::Mat Processor::allocate(cv::Size size, int type) {
  return state_->backend.allocator().allocate(size, type);
}

void Processor::allow_graphs() { state_->backend.allow_graphs(true); }
void Processor::count_clipped() { state_->counts_clipped = true; }
void Processor::keep_on_device(bool keep) { state_->keeps_on_device = keep; }

void ProcessorAccess::allow_graphs(Processor& processor, bool allow) {
  processor.state_->backend.allow_graphs(allow);
}

void ProcessorAccess::stay_on_backend(Processor& processor) {
  processor.state_->may_use_cpu = false;
}

void ProcessorAccess::measure_change(Processor& processor) {
  processor.state_->measures_change = true;
}

Decoding ProcessorAccess::decoding(Processor& processor) {
  return {processor.state_->current_settings()->options(), processor.state_->backend.decoders()};
}

std::shared_ptr<DeviceEncoders> ProcessorAccess::encoders(Processor& processor) {
  return processor.state_->backend.encoders();
}

std::shared_ptr<void> ProcessorAccess::dedicate_thread(Processor& processor) {
  return processor.state_->backend.dedicate_thread();
}

void ProcessorAccess::check_usable(const Processor& processor) {
  processor.state_->backend.check_usable();
}

std::size_t Processor::in_flight() const { return state_->in_flight.size(); }
std::size_t Processor::capacity() const { return state_->backend.capacity(); }
BackendChoice Processor::backend() const { return state_->backend.kind(); }
std::string Processor::device_name() const { return state_->backend.device_name(); }
std::string Processor::fallback_reason() const { return state_->chosen.fallback_reason; }

}  // namespace fourcorner
