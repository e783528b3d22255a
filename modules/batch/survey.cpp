#include "batch/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <opencv2/core/utility.hpp>

#include "core/frame_rules.hpp"
#include "motion/camera_path.hpp"
#include "pipeline/stage_threads.hpp"

namespace fourcorner::batch {
namespace {

bool can_be_read_twice(const Job& job) {
  std::error_code ignored;
  return job.kind == io::InputKind::demo || std::filesystem::is_regular_file(job.input, ignored);
}

}  // namespace

class Survey::GuidedSource final : public Source {
 public:
  GuidedSource(std::unique_ptr<Source> source, const std::vector<Measured>& frames)
      : source_(std::move(source)), frames_(frames) {}

  SourceInfo info() const override { return source_->info(); }
  void cancel() override { source_->cancel(); }
  std::vector<Diagnostic> diagnostics() const override { return source_->diagnostics(); }
  bool read(Frame& frame, ImageAllocator& allocator) override {
    if (!source_->read(frame, allocator)) return false;
    frame.alignment = next_ < frames_.size() ? frames_[next_++].alignment : Alignment{};
    return true;
  }

 private:
  std::unique_ptr<Source> source_;
  const std::vector<Measured>& frames_;
  std::size_t next_ = 0;
};

bool Survey::is_needed(const Options& options) {
  return aligns(options) && (options.align.smooth > 0 || options.align.channel > 0);
}

bool Survey::run(const std::vector<std::size_t>& pending, Processor& processor, const Open& open,
                 Progress& progress, const std::stop_token& stop) {
  std::vector<std::size_t> readable;
  std::copy_if(pending.begin(), pending.end(), std::back_inserter(readable),
               [&](std::size_t job) { return can_be_read_twice(jobs_[job]); });
  const std::vector<Task> tasks = list_tasks(jobs_, readable, Context::of(options_));
  if (tasks.empty()) return true;
  processor.set_options(motion::only_measuring(options_));
  StageThreads stages(
      processor,
      {.count = tasks.size(),
       .open = [&](std::size_t task) { return open(tasks[task]); },
       .capture_threads = std::min(cv::getNumberOfCPUs(), static_cast<int>(tasks.size())),
       .continues = [&](std::size_t task) { return tasks[task].continues; }});
  for (;; progress.tell_if_due()) {
    if (stop.stop_requested()) return false;
    if (!stages.ready(progress_interval)) continue;
    const std::optional<StageEvent> event = stages.next();
    if (!event) break;
    const Task& task = tasks[event->input->index];
    const Job& job = jobs_[task.job];
    // An input that fails here will fail in the second reading too, which reports it.
    Input& input = inputs_[task.input(job)];
    if (!event->result) continue;
    if (is_single_image(event->input->info)) input.series = job.series.get();
    const Frame& frame = event->result->input;
    input.frames.push_back({event->result->alignment.value_or(Alignment{}), frame.time,
                            frame.size(), frame.info.place});
    if (!task.is_context) progress.on_frame(task.job, event->input->info);
  }
  processor.set_options(options_);
  for (const std::size_t job : readable) progress.start_again(job);
  if (options_.align.smooth > 0) smooth(tasks);
  for (auto& [path, input] : inputs_) follow_leaders(input);
  return true;
}

void Survey::smooth(const std::vector<Task>& tasks) {
  std::map<std::pair<const void*, int>, std::vector<motion::Waypoint>> paths;
  for (const Task& task : tasks) {
    Input& input = inputs_.at(task.input(jobs_[task.job]));
    const void* const owner =
        input.series != nullptr ? static_cast<const void*>(input.series) : &input;
    for (Measured& frame : input.frames) {
      if (leads(frame))
        paths[{owner, frame.place.sequence}].push_back({&frame.alignment, frame.time, frame.size});
    }
  }
  for (const auto& [sequence, path] : paths) motion::steady(path, options_.align.smooth);
}

/// A file can hold several stacks, so a moment may come more than once.
void Survey::follow_leaders(Input& input) const {
  std::map<std::pair<int, int>, std::vector<const Measured*>> leaders;
  for (const Measured& frame : input.frames) {
    if (leads(frame)) leaders[{frame.place.plane, frame.place.time}].push_back(&frame);
  }
  std::map<std::array<int, 3>, std::size_t> seen;
  for (Measured& frame : input.frames) {
    if (leads(frame)) continue;
    const StackPlace& place = frame.place;
    const auto& same_moment = leaders[{place.plane, place.time}];
    const std::size_t turn = seen[{place.plane, place.time, place.channel}]++;
    frame.alignment = turn < same_moment.size() ? same_moment[turn]->alignment : Alignment{};
  }
}

std::unique_ptr<Source> Survey::guide(const std::string& input,
                                      std::unique_ptr<Source> source) const {
  const auto found = inputs_.find(input);
  if (found == inputs_.end()) return source;
  const std::vector<Measured>& frames = found->second.frames;
  if (!frames.empty() && std::none_of(frames.begin(), frames.end(),
                                      [&](const Measured& frame) { return leads(frame); })) {
    throw InputError(
        fmt::format("align.channel is {}, but it has no such channel; they count from 0",
                    options_.align.channel));
  }
  return std::make_unique<GuidedSource>(std::move(source), frames);
}

}  // namespace fourcorner::batch
