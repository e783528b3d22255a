#include "batch/stream/run_stream.hpp"

#include <thread>

#include "batch/pass.hpp"
#include "batch/stream/table_output.hpp"
#include "core/frame_rules.hpp"
#include "core/passwords.hpp"
#include "engine/sequence/dependencies.hpp"
#include "io/file_tags.hpp"
#include "io/live_capture.hpp"
#include "io/plugins.hpp"
#include "io/tables.hpp"
#include "motion/records.hpp"

namespace fourcorner::batch {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// The destinations say which pictures are made, and `output.save` only whether that is an overlay.
Options for_stream(Options options, const StreamRequest& request) {
  OutputOptions& output = options.output;
  const Product picture = output.saves(Product::overlay) && !output.saves(Product::filtered)
                              ? Product::overlay
                              : Product::filtered;
  const bool keeps_points = output.saves(Product::keypoints) && !request.table.empty();
  options.features.track = tracks(options);
  if (picture == Product::filtered && !keeps_points &&
      (request.table.empty() || (!tracks(options) && !matches(options))))
    options.features = {.detector = Detector::none, .mask = options.features.mask};
  output.save = {};
  if (keeps_points) output.save.push_back(Product::keypoints);
  if (!request.video.empty()) output.save.push_back(picture);
  output.depth = OutputDepth::same;
  return options;
}

/// The input is opened once, so settings that may change get planes that suit any filter.
VideoPlanes planes_of_stream(const Options& options, const StreamRequest& request) {
  if (!request.reload || options.color == Color::luma) return planes_for(options);
  return options.output.saves(Product::filtered) ? VideoPlanes::bgr_with_headroom
                                                 : VideoPlanes::bgr;
}

class Stream {
 public:
  Stream(const StreamRequest& request, const Options& options, std::stop_token stop)
      : request_(request),
        options_(for_stream(options, request)),
        stop_(std::move(stop)),
        processor_(options_) {}

  StreamSummary run() {
    if (request_.on_start)
      request_.on_start(
          {processor_.backend(), processor_.device_name(), processor_.fallback_reason()});
    const io::EncoderTraits encoder = io::traits_of(io::VideoEncoding::of(options_.output));
    // A survey's or an encoder's own work on the GPU could upset their recording.
    if (!encoder.is_hardware && !request_.reload && sequence::other_frames(options_).surveyed == 0)
      processor_.allow_graphs();
    std::unique_ptr<Source> source = open_input();
    if (!source) return {};
    open_outputs(source->info());
    const StageInputs inputs{.open = [&](std::size_t) { return std::move(source); },
                             .keeps_on_device =
                                 [options = options_](const SourceInfo& info, const Frame& frame) {
                                   return info.frame_rate > 0 &&
                                          is_finished_on_gpu(options, info, frame);
                                 }};
    StageThreads stages(processor_, inputs);
    try {
      pass_on(stages);
      stages.stop();
      if (video_) video_->finish();
    } catch (const io::ReaderGone&) {
      // It has had all that it wanted.
    }
    if (video_) warn_of(video_->warnings());
    return summary_;
  }

 private:
  std::unique_ptr<Source> open_input() {
    Decoding decoding = ProcessorAccess::decoding(processor_);
    decoding.planes = planes_ = planes_of_stream(options_, request_);
    decoding.converts_on_gpu = true;
    decoding.stop = stop_;
    try {
      return io::open_live_capture(request_.input, decoding);
    } catch (const InputError& error) {
      if (stop_.stop_requested()) return nullptr;
      throw InputError(error.diagnostic().about(input_name()));
    }
  }

  void open_outputs(const SourceInfo& info) {
    has_times_ = info.frame_rate > 0;
    // What a network or a virtual camera is sent too early is lost.
    is_paced_ = !info.live && !request_.video.empty() && request_.video != "/dev/null" &&
                io::kind_of(request_.video) != io::InputKind::pipe;
    if (!request_.video.empty())
      video_ = io::video_plugin().make_stream_sink(
          {request_.video, request_.format, has_times_ ? info.frame_rate : motion::nominal_rate,
           io::VideoEncoding::of(options_.output), stop_});
    if (!request_.table.empty()) table_.emplace(request_.table);
  }

  void pass_on(StageThreads& stages) {
    while (!stop_.stop_requested() &&
           (request_.max_frames == 0 || summary_.frames < request_.max_frames)) {
      follow_settings();
      if (!stages.ready(50ms)) continue;
      std::optional<StageEvent> event = stages.next();
      if (!event || stop_.stop_requested()) return;
      warn_of(event->input->warnings());
      if (!event->result) return end(event->error);
      event->last.apply(*event->result);
      write(*event->result);
      if (event->input->info.live)
        summary_.dropped = event->result->input.index + 1 - summary_.frames;
    }
  }

  void end(const std::exception_ptr& failure) {
    try {
      if (failure) std::rethrow_exception(failure);
    } catch (const InputError& error) {
      // The frames so far are whole, and should arrive.
      if (video_) video_->finish();
      throw InputError(error.diagnostic().about(input_name()));
    }
  }

  void write(const Result& result) {
    warn_of(result.diagnostics);
    const double time = has_times_ ? result.input.time
                                   : static_cast<double>(summary_.frames) / motion::nominal_rate;
    if (summary_.frames == 0) start_ = Clock::now();
    while (is_paced_ && !stop_.stop_requested() && Clock::now() - start_ < time * 1s)
      std::this_thread::sleep_for(
          std::min<std::chrono::duration<double>>(time * 1s - (Clock::now() - start_), 50ms));
    if (table_) table_->write(io::json_line(options_, result));
    if (video_) write_picture(result, {time, result.input.duration});
    ++summary_.frames;
  }

  void write_picture(const Result& result, io::FrameTime time) {
    const bool draws = options_.output.saves(Product::overlay);
    const auto [image, info] = io::picture_of(draws ? Product::overlay : Product::filtered, result);
    warn_of(tags_of(info).warnings.list());
    if (image.empty()) return video_->write_from_device(result.device_filtered, *gpu_, time, info);
    if (image.depth() > CV_16U || (image.channels() != 1 && image.channels() != 3))
      throw InputError(input_name() +
                       ": video holds only grey or colour of 8 or 16 bits; `batch` keeps the rest");
    video_->write(image, time, info);
  }

  void follow_settings() {
    if (!request_.reload || Clock::now() < next_look_) return;
    next_look_ = Clock::now() + 200ms;
    try {
      const std::optional<Options> edited = request_.reload();
      if (!edited) return;
      Options own = for_stream(*edited, request_);
      if (planes_of_stream(own, request_) != planes_ ||
          own.output.saves(Product::overlay) != options_.output.saves(Product::overlay))
        throw SettingsError("",
                            "a change to or from `color: luma` or an overlay needs a new start");
      processor_.set_options(own);
      options_ = std::move(own);
    } catch (const SettingsError& error) {
      if (request_.on_warning)
        request_.on_warning(std::string("the settings stay as they were: ") + error.what());
    }
  }

  void warn_of(const std::vector<Diagnostic>& warnings) {
    // A sentence that counts something would otherwise come anew with every frame.
    for (const Diagnostic& each : warnings) {
      const bool counts = each.code == codes::damaged || each.code == codes::outage;
      if (told_.insert(counts ? each.code : each.sentence).second && request_.on_warning)
        request_.on_warning(each.sentence);
    }
  }

  std::string input_name() const {
    return request_.input == "-" ? "standard input" : without_passwords(request_.input);
  }

  const StreamRequest& request_;
  Options options_;
  std::stop_token stop_;
  Processor processor_;
  std::shared_ptr<DeviceEncoders> gpu_ = ProcessorAccess::encoders(processor_);
  VideoPlanes planes_ = VideoPlanes::bgr;
  std::unique_ptr<io::PictureSink> video_;
  std::optional<TableOutput> table_;
  bool has_times_ = false;
  bool is_paced_ = false;
  Clock::time_point start_{};
  Clock::time_point next_look_{};
  std::set<std::string> told_;
  StreamSummary summary_;
};

}  // namespace

StreamSummary run_stream(const StreamRequest& request, const Options& options,
                         const std::stop_token& stop) {
  if (request.video.empty() && request.table.empty())
    throw UsageError("a stream needs a destination for its video or its table");
  if (request.video == request.table)
    throw UsageError("the video and the table cannot share a destination");
  validate(options);
  return Stream(request, options, stop).run();
}

}  // namespace fourcorner::batch
