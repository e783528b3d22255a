#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <future>
#include <opencv2/core/utility.hpp>
#include <utility>

#include "batch/output_folder.hpp"
#include "batch/progress.hpp"
#include "batch/shard.hpp"
#include "batch/writer_pool.hpp"
#include "cli/commands.hpp"
#include "common/console.hpp"
#include "common/interrupt.hpp"
#include "engine/processor_access.hpp"
#include "settings/schema.hpp"

namespace fourcorner::app {
namespace {

/// The demo is endless, so a batch of it stops here unless --max-frames says otherwise.
constexpr std::int64_t demo_frames = 120;
constexpr int max_pool_threads = 32;

class FirstFrames final : public Source {
 public:
  FirstFrames(std::unique_ptr<Source> source, std::int64_t limit)
      : source_(std::move(source)), left_(limit), info_(source_->info()) {
    // A stack stays a stack, however few of its pages are wanted.
    if (info_.frame_rate > 0 && (info_.frame_count == 0 || info_.frame_count > limit)) {
      info_.frame_count = limit;
    }
  }

  SourceInfo info() const override { return info_; }
  void cancel() override { source_->cancel(); }
  bool read(Frame& frame, ImageAllocator& allocator) override {
    return left_-- > 0 && source_->read(frame, allocator);
  }

 private:
  std::unique_ptr<Source> source_;
  std::int64_t left_;
  SourceInfo info_;
};

std::unique_ptr<Source> open_job(const Job& job, const Decoding& decoding,
                                 std::int64_t max_frames) {
  if (!job.error.empty()) throw InputError(job.error);
  if (max_frames == 0 && job.kind == io::InputKind::demo) max_frames = demo_frames;
  std::unique_ptr<Source> source = io::open_source(job.input, decoding, io::ErrorText::cause);
  if (max_frames == 0) return source;
  return std::make_unique<FirstFrames>(std::move(source), max_frames);
}

class BatchRun {
 public:
  BatchRun(const BatchRequest& request, const Options& options, std::vector<Job> jobs,
           Processor& processor)
      : request_(request),
        options_(options),
        jobs_(std::move(jobs)),
        processor_(processor),
        backend_(backend_names().at(static_cast<int>(processor_.backend()))),
        // Old lines go before new settings come, so that a kill in between cannot pair them up.
        manifest_(request, jobs_, backend_) {
    write_settings(request, options);
    processor_.allow_graphs();
    explain_fallback(processor_.fallback_reason());
  }

  Exit run() {
    record_skips();
    const int threads = pool_threads(std::min(cv::getNumberOfCPUs(), max_pool_threads));
    // Threads that wait for the GPU's JPEG engines need no core, and it takes many to fill them.
    const bool waits_for_gpu = decoding_.on_gpu && options_.decoder == Decoder::gpu;
    const int readers = waits_for_gpu ? pool_threads(max_pool_threads) : threads;
    WriterPool writers(
        threads,
        [&](const InputState& input) {
          return std::make_unique<JobWriter>(request_, options_, job_of(input.index), input.info);
        },
        [&](const InputState& input, const Outcome& outcome) { report(input.index, outcome); });
    StageInputs inputs{.count = to_do_.size(),
                       .open = [&](std::size_t index) { return open(index); },
                       .capture_threads = readers};
    if (options_.features.match.against == MatchTarget::previous) {
      inputs.continues = [&](std::size_t index) {
        return !to_do_[index].is_context && !job_of(index).previous_input.empty();
      };
    }
    StageThreads stages(processor_, std::move(inputs));

    const bool complete = hand_results_over(stages, writers);
    stages.stop();
    complete ? writers.finish() : writers.interrupt();
    manifest_.put_in_order();

    const Statistics times = stages.statistics();
    progress_.summarise(fmt::format("{} ({})", backend_, processor_.device_name()),
                        {{"decode", times.capture_seconds, readers},
                         {"process", times.process_seconds, 1},
                         {"write", writers.busy_seconds(), threads}});
    if (complete) return progress_.any_failed() ? Exit::failed : Exit::done;
    say("Interrupted. Run the same command with --resume to go on.");
    return Exit::interrupted;
  }

 private:
  struct Task {
    std::size_t job;
    bool is_context;  ///< Reads the image before the job's own, only to be matched with.
  };

  const Job& job_of(std::size_t input) const { return jobs_[to_do_[input].job]; }

  std::unique_ptr<Source> open(std::size_t input) const {
    if (to_do_[input].is_context)
      return open_job({.input = job_of(input).previous_input}, decoding_, 1);
    return open_job(job_of(input), decoding_, request_.max_frames);
  }

  std::vector<Task> list_tasks() const {
    std::vector<Task> tasks;
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      if (!jobs_[job].skip_reason.empty() || manifest_.is_done(job)) continue;
      const std::string& previous = jobs_[job].previous_input;
      if (!previous.empty() && (tasks.empty() || jobs_[tasks.back().job].input != previous))
        tasks.push_back({job, true});
      tasks.push_back({job, false});
    }
    return tasks;
  }

  Progress start_progress() const {
    std::vector<double> weights;
    weights.reserve(to_do_.size());
    for (const Task& task : to_do_)
      weights.push_back(
          task.is_context ? 0 : static_cast<double>(jobs_[task.job].fingerprint.bytes + 1));
    std::size_t done_before = 0;
    for (std::size_t job = 0; job < jobs_.size(); ++job)
      done_before += manifest_.is_done(job) ? 1 : 0;
    return {std::move(weights), done_before};
  }

  void record_skips() {
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      if (jobs_[job].skip_reason.empty()) continue;
      manifest_.record(job, {Status::skipped, jobs_[job].skip_reason});
      progress_.on_skip();
    }
  }

  /// Live inputs never end, so each needs a thread whatever the number of cores.
  int pool_threads(int for_files) const {
    const auto live = std::count_if(jobs_.begin(), jobs_.end(),
                                    [](const Job& job) { return io::is_live(job.kind); });
    const std::ptrdiff_t wanted = for_files + live;
    return static_cast<int>(std::max<std::ptrdiff_t>(std::min(wanted, std::ssize(to_do_)), 1));
  }

  /// Returns false if it was interrupted.
  bool hand_results_over(StageThreads& stages, WriterPool& writers) {
    while (!interrupted()) {
      progress_.show();
      if (!stages.ready(std::chrono::milliseconds(50))) continue;
      std::optional<StageEvent> event = stages.next();
      if (!event) return true;
      if (to_do_[event->input->index].is_context) continue;
      if (event->result) {
        Frame& frame = event->result->input;
        progress_.on_frame(*event->input, frame.index);
        // The writers need only its size and type.
        frame.device_image = {.size = frame.device_image.size, .type = frame.device_image.type};
      }
      writers.dispatch(std::move(*event));
    }
    return false;
  }

  void report(std::size_t input, const Outcome& outcome) {
    if (outcome.status == Status::failed) complain(job_of(input).input + ": " + outcome.error);
    manifest_.record(to_do_[input].job, outcome);
    progress_.on_end(input, outcome);
  }

  const BatchRequest& request_;
  const Options& options_;
  std::vector<Job> jobs_;
  Processor& processor_;
  const Decoding decoding_ = ProcessorAccess::decoding(processor_);
  std::string backend_;
  Manifest manifest_;
  std::vector<Task> to_do_ = list_tasks();
  Progress progress_ = start_progress();
};

}  // namespace

Exit run_batch(const BatchRequest& request, const Options& options) {
  check_output_folder(request, options);
  // The JPEG engines' streams would share CUDA's eight queues with ours, and hold them up. Each
  // further queue adds to the time that starting takes.
  if (options.decoder == Decoder::gpu) setenv("CUDA_DEVICE_MAX_CONNECTIONS", "12", 0);
  // Starting a GPU and looking at thousands of files both take a while.
  auto starting = std::async(std::launch::async, [&] { return Processor(options); });
  std::vector<Job> jobs = plan_jobs(request, options);
  Processor processor = starting.get();
  std::vector<Job> own_jobs = take_shard(jobs, request.shard);
  BatchRun batch(request, options, std::move(own_jobs), processor);
  write_plan(request, std::exchange(jobs, {}));
  const Exit exit = batch.run();
  // All files are closed. Freeing a GPU's memory piece by piece would only add to the wait.
  if (processor.backend() == BackendChoice::cuda) std::quick_exit(static_cast<int>(exit));
  return exit;
}

}  // namespace fourcorner::app
