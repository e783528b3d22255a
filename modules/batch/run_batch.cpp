#include <algorithm>
#include <future>
#include <opencv2/core/utility.hpp>
#include <utility>

#include "batch/export.hpp"
#include "batch/folder/folder_lock.hpp"
#include "batch/folder/folder_settings.hpp"
#include "batch/folder/output_folder.hpp"
#include "batch/plan/earlier_names.hpp"
#include "batch/plan/shard.hpp"
#include "batch/plan/tasks.hpp"
#include "batch/read/first_pass.hpp"
#include "batch/split/long_videos.hpp"
#include "core/frame_rules.hpp"
#include "core/products.hpp"
#include "engine/processor_access.hpp"
#include "engine/sequence/volumes.hpp"
#include "filter/report.hpp"
#include "fourcorner/batch.hpp"
#include "pipeline/images_from_files.hpp"
#include "settings/schema.hpp"

namespace fourcorner {
namespace batch {
namespace {

constexpr int max_pool_threads = 32;

void check_request(const BatchRequest& request) {
  if (request.inputs.empty()) throw UsageError("a batch needs at least one input");
  if (request.resume && request.overwrite) throw UsageError("resume excludes overwrite");
  if (request.max_frames < 0) throw UsageError("max_frames must not be negative");
  const Shard shard = request.shard;
  if (shard.count < 0 || shard.index < 0 || shard.index >= std::max(shard.count, 1))
    throw UsageError("a shard's index must be from 0 to its count less 1");
}

std::int64_t inputs_among(const std::vector<Job>& jobs) {
  return std::count_if(jobs.begin(), jobs.end(),
                       [](const Job& job) { return job.skip_reason.empty(); });
}

Decoding decoding_for(Processor& processor, const Options& options, std::stop_token stop) {
  Decoding decoding = ProcessorAccess::decoding(processor);
  decoding.planes = planes_for(options);
  decoding.converts_on_gpu = true;
  decoding.stop = std::move(stop);
  return decoding;
}

class Run {
 public:
  Run(const WriterSetup& setup, const std::vector<Job>& all_jobs, Processor& processor,
      sequence::Volumes& volumes, BatchObserver& observer, const std::stop_token& stop)
      : setup_(setup),
        settings_(FolderSettings::of_run(setup.request, setup.options)),
        jobs_(take_shard(all_jobs, setup.request.shard)),
        processor_(processor),
        volumes_(volumes),
        inputs_(setup.request, volumes, decoding_for(processor, setup.options, stop)),
        // Old lines go before new settings come, so that a kill in between cannot pair them up.
        manifest_(setup.request, setup.options, volumes.any(), jobs_,
                  std::string(backend_names().at(static_cast<int>(processor.backend()))),
                  settings_),
        progress_(jobs_, pending_,
                  {.done_before = manifest_.done_count(),
                   .in_other_shards = inputs_among(all_jobs) - inputs_among(jobs_)},
                  observer) {
    settings_.write(setup.request, setup.options);
  }

  /// Fills all of the summary but its device.
  void complete(const std::stop_token& stop, BatchSummary& summary) {
    record_skips();
    progress_.tell();
    summary.stages = {{"decode"}, {"process"}, {"write"}};
    Committer committer(setup_.request.folder, [this](std::size_t job, const Written& written) {
      record(job, written.outcome, written.error);
      if (!written.error && written.outcome.frames > 1)
        PartStore::remove(setup_.request, jobs_[job]);
    });
    const auto finish = [&](std::size_t job, Written written) {
      committer.add(job, std::move(written));
    };
    if (!volumes_.any()) {
      const std::set<std::size_t> settled =
          LongVideos(setup_, inputs_, jobs_, pending_, finish, stop)
              .run(processor_, progress_, stop, summary);
      std::erase_if(pending_, [&](std::size_t job) { return settled.contains(job); });
    }
    if (!summary.stopped && !pending_.empty()) do_whole_inputs(committer, stop, summary);
    committer.finish();
    manifest_.put_in_order();
    summary.progress = progress_.tell();
  }

 private:
  void do_whole_inputs(Committer& committer, const std::stop_token& stop, BatchSummary& summary) {
    sequence::Dependencies needs(setup_.options);
    FirstPass first_pass(volumes_.later(), jobs_);
    if (needs.looks_ahead()) {
      summary.stopped = !first_pass.run(pending_, processor_,
                                        std::bind_front(&Run::open, this, true), progress_, stop);
      if (summary.stopped) return;
      needs.all_before = tracks(setup_.options);
    }
    const std::vector<Task> tasks = list_tasks(jobs_, pending_, needs);
    const auto job_of = [&](std::size_t task) -> const Job& { return jobs_[tasks[task].job]; };
    const int threads = pool_threads(std::min(cv::getNumberOfCPUs(), max_pool_threads), tasks);
    // Threads that wait for the GPU's JPEG engines need no core, and it takes many to fill them.
    const bool waits_for_gpu = inputs_.decoding().on_gpu && setup_.options.decoder == Decoder::gpu;
    const int readers = waits_for_gpu ? pool_threads(max_pool_threads, tasks) : threads;
    Pass pass{{.count = tasks.size(), .capture_threads = readers, .drops_stale_frames = false},
              threads};
    pass.inputs.open = [&](std::size_t task) {
      return first_pass.guide(tasks[task], open(false, tasks[task]));
    };
    pass.inputs.continues = [&](std::size_t task) { return tasks[task].continues; };
    pass.inputs.keeps_on_device = std::bind_front(is_finished_on_gpu, std::cref(setup_.options));
    pass.open_writer = [&](const InputState& input) {
      return std::make_unique<JobWriter>(setup_, job_of(input.index), input.info);
    };
    pass.report = [&](const InputState& input, Written written) {
      committer.add(tasks[input.index].job, std::move(written));
    };
    pass.admits = [&](const StageEvent& event) {
      const Task& task = tasks[event.input->index];
      if (event.result && !task.is_context) progress_.on_frame(task.job, event.input->info);
      return !task.is_context;
    };
    run_pass(pass, processor_, progress_, stop, summary);
  }

  Inputs::Opened open(bool only_aligns, const Task& task) {
    return inputs_.open(task, jobs_[task.job], only_aligns, [this, task](double share) {
      if (!task.is_context) progress_.post_share(task.job, share);
    });
  }

  /// Live inputs never end, so each needs a thread whatever the number of cores.
  int pool_threads(int for_files, const std::vector<Task>& tasks) const {
    const auto live = std::count_if(jobs_.begin(), jobs_.end(),
                                    [](const Job& job) { return io::is_live(job.kind); });
    return static_cast<int>(std::min(for_files + live, std::ssize(tasks)));
  }

  void record_skips() {
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      if (!jobs_[job].skip_reason.empty())
        record(job, {}, Diagnostic{codes::skipped, jobs_[job].skip_reason});
    }
  }

  void record(std::size_t job, InputOutcome outcome, const std::optional<Diagnostic>& error) {
    filter::list_by_kind(outcome);
    outcome.warnings = sentences_of(outcome.diagnostics);
    if (error) {
      outcome.status = error->code == codes::skipped ? InputStatus::skipped : InputStatus::failed;
      outcome.error = error->sentence;
      outcome.diagnostics.push_back(*error);
    }
    manifest_.record(job, outcome);
    progress_.post(job, outcome);
  }

  const WriterSetup& setup_;
  FolderSettings settings_;
  std::vector<Job> jobs_;
  Processor& processor_;
  sequence::Volumes& volumes_;
  Inputs inputs_;
  Manifest manifest_;
  std::vector<std::size_t> pending_ = pending_jobs(jobs_, manifest_);
  Progress progress_;
};

}  // namespace

BatchSummary run_naming(const BatchRequest& request, const std::string& result_name,
                        const Options& options, BatchObserver& observer,
                        const std::stop_token& stop) {
  check_request(request);
  validate(options);
  // An empty list asks for the manifest alone.
  if (!options.output.save.empty() && !writes_any(options, true) && !writes_any(options, false))
    throw SettingsError("output.save",
                        "saving only keypoints needs features.detector: fast or orb");
  check_output_folder(request, options);
  const io::EncoderTraits encoder = io::traits_of(io::VideoEncoding::of(options.output));
  sequence::Volumes volumes(options, read_named_image);
  // Starting a GPU and looking at thousands of files both take a while.
  auto starting = std::async(std::launch::async, [&] { return Processor(volumes.later()); });
  std::vector<Job> jobs = plan_jobs(request, options, volumes.any());
  if (!result_name.empty()) jobs.at(0).name = result_name;
  Processor processor = starting.get();
  if (wants_filtered(options)) processor.count_clipped();
  // The Processor gets volumes that are already changed.
  if (!volumes.any()) ProcessorAccess::measure_change(processor);
  // Other work on the GPU could upset their recording.
  if (request.allow_graphs && !encoder.is_hardware && !volumes.any() &&
      sequence::other_frames(options).surveyed == 0)
    processor.allow_graphs();

  FolderLock lock(request);
  // Again, since another run may have come and gone meanwhile.
  check_output_folder(request, options);
  request.overwrite ? refuse_to_replace_strangers(request.folder, jobs)
                    : respect_earlier_names(request.folder, jobs);
  std::string plan = plan_for(request, jobs);
  const WriterSetup setup{request, options, encoder, ProcessorAccess::encoders(processor)};
  volumes.start(processor.backend());
  Run run(setup, jobs, processor, volumes, observer, stop);
  write_plan(request, std::exchange(plan, {}));
  jobs = std::vector<Job>();
  BatchSummary summary{
      .device = {processor.backend(), processor.device_name(), processor.fallback_reason()}};
  observer.on_start(summary.device);
  run.complete(stop, summary);
  lock.release();
  observer.on_finish(summary);
  return summary;
}

}  // namespace batch

BatchSummary run_batch(const BatchRequest& request, const Options& options, BatchObserver& observer,
                       const std::stop_token& stop) {
  return batch::run_naming(request, "", options, observer, stop);
}

BatchSummary run_batch(const BatchRequest& request, const Options& options) {
  BatchObserver nobody;
  return run_batch(request, options, nobody);
}

}  // namespace fourcorner
