#include "batch/plan/tasks.hpp"

#include "io/live_capture.hpp"

namespace fourcorner::batch {
namespace {

/// The demo is endless, so a batch of it stops here unless `max_frames` says otherwise.
constexpr std::int64_t demo_frames = 120;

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
  std::vector<Diagnostic> diagnostics() const override { return source_->diagnostics(); }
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
  std::unique_ptr<Source> source = io::is_live(job.kind)
                                       ? io::open_live_capture(job.input, decoding)
                                       : io::open_source(job.input, decoding, io::ErrorText::cause);
  if (max_frames == 0) return source;
  return std::make_unique<FirstFrames>(std::move(source), max_frames);
}

}  // namespace

std::vector<std::size_t> pending_jobs(const std::vector<Job>& jobs, const Manifest& manifest) {
  std::vector<std::size_t> pending;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (jobs[job].skip_reason.empty() && !manifest.is_done(job)) pending.push_back(job);
  }
  return pending;
}

std::vector<Task> list_tasks(const std::vector<Job>& jobs, const std::vector<std::size_t>& pending,
                             Context context) {
  std::vector<Task> tasks;
  std::size_t unread = 0;  // The first place in the series that the tasks have not passed.
  for (std::size_t i = 0; i < pending.size(); ++i) {
    const Job& job = jobs[pending[i]];
    const auto shares_series = [&](std::size_t other) {
      return job.series && other < pending.size() && jobs[pending[other]].series == job.series;
    };
    if (i == 0 || !shares_series(i - 1)) unread = 0;
    const auto read = [&](std::size_t place) {
      if (place < unread) return;
      tasks.push_back({pending[i], place, place != job.place, unread > 0});
      unread = place + 1;
    };
    while (context.all_before && unread < job.place) read(unread);
    if (context.founder && job.series && job.series->founder < job.place) read(job.series->founder);
    if (context.previous && job.place > 0) read(job.place - 1);
    read(job.place);
    if (!context.all_after || !job.series || shares_series(i + 1)) continue;
    while (unread < job.series->inputs.size()) read(unread);
  }
  return tasks;
}

std::unique_ptr<Source> open_task(const Task& task, const Job& job, const Decoding& decoding,
                                  std::int64_t max_frames) {
  if (task.is_context) return open_job({.input = task.input(job)}, decoding, 1);
  return open_job(job, decoding, max_frames);
}

}  // namespace fourcorner::batch
