#include "batch/pass.hpp"

#include "core/frame_rules.hpp"
#include "core/products.hpp"
#include "filter/descriptor.hpp"

namespace fourcorner::batch {
namespace {

/// Returns false if it was stopped.
bool hand_results_over(const Pass& pass, StageThreads& stages, WriterPool& writers,
                       Progress& progress, const std::stop_token& stop) {
  for (; !stop.stop_requested(); progress.tell_if_due()) {
    if (!stages.ready(progress_interval)) continue;
    std::optional<StageEvent> event = stages.next();
    // An input that the stop has broken off has not failed.
    if (stop.stop_requested()) break;
    if (!event) return true;
    if (!pass.admits(*event)) continue;
    if (event->result) {
      DeviceImage& image = event->result->input.device_image;
      // The writers need only its size and type.
      image = {.size = image.size, .type = image.type};
    }
    writers.dispatch(std::move(*event));
  }
  return false;
}

void add_time(StageTime& stage, double seconds, int threads) {
  stage.seconds += seconds;
  stage.threads = std::max(stage.threads, threads);
}

}  // namespace

void run_pass(const Pass& pass, Processor& processor, Progress& progress,
              const std::stop_token& stop, BatchSummary& summary) {
  WriterPool writers(pass.writers, pass.open_writer, pass.report);
  StageInputs inputs = pass.inputs;
  inputs.abort = stop;
  StageThreads stages(processor, std::move(inputs));
  try {
    summary.stopped = !hand_results_over(pass, stages, writers, progress, stop);
  } catch (...) {
    stages.stop();
    writers.interrupt();
    throw;
  }
  stages.stop();
  summary.stopped ? writers.interrupt() : writers.finish();
  const Statistics times = stages.statistics();
  add_time(summary.stages.at(0), times.capture_seconds, pass.inputs.capture_threads);
  add_time(summary.stages.at(1), times.process_seconds, 1);
  add_time(summary.stages.at(2), writers.busy_seconds(), pass.writers);
}

bool is_finished_on_gpu(const Options& options, const SourceInfo& source, const Frame& frame) {
  const OutputOptions& output = options.output;
  const int type = filtered_type(frame.type(), options);
  if (output.saves(Product::overlay)) return false;
  if (source.frame_rate > 0) return type == CV_8UC3 && output.video != VideoFormat::lossless;
  return (type == CV_8UC1 || type == CV_8UC3) && source.frame_count == 1 &&
         options.decoder == Decoder::gpu &&
         (output.image == ImageFormat::jpeg || output.image == ImageFormat::same);
}

bool takes_hardware_encoder(const WriterSetup& setup) {
  return setup.encoder.is_hardware && writes_any(setup.options, true);
}

VideoPlanes planes_for(const Options& options) {
  const OutputOptions& output = options.output;
  if (output.depth == OutputDepth::float32) return VideoPlanes::bgr;
  const bool encodes = output.saves(Product::filtered);
  if (aligns(options) && wants_filtered(options))
    return encodes ? VideoPlanes::bgr_with_headroom : VideoPlanes::bgr;
  if (options.color == Color::luma)
    return encodes ? VideoPlanes::luma_and_chroma : VideoPlanes::luma;
  if (encodes && filter::filters_chroma(options) && !output.saves(Product::overlay))
    return VideoPlanes::luma_and_chroma;
  const bool is_unchanged = options.color == Color::keep && options.filters.empty();
  const bool is_unseen =
      !detects(options) && !output.saves(Product::overlay) && !output.saves(Product::spectrum);
  if (is_unchanged && is_unseen) return encodes ? VideoPlanes::luma_and_chroma : VideoPlanes::luma;
  if (!encodes) return VideoPlanes::bgr;
  return is_unchanged ? VideoPlanes::bgr_and_planes : VideoPlanes::bgr_with_headroom;
}

}  // namespace fourcorner::batch
