#include "batch/progress.hpp"

#include <algorithm>

#include "core/passwords.hpp"

namespace fourcorner::batch {

Progress::Progress(const std::vector<Job>& jobs, const std::vector<std::size_t>& pending,
                   const BatchProgress& start, BatchObserver& observer)
    : jobs_(jobs), observer_(observer), counts_(start) {
  counts_.inputs = std::ssize(pending);
  for (const std::size_t job : pending) total_weight_ += weight_of(job);
}

double Progress::weight_of(std::size_t job) const {
  return static_cast<double>(jobs_[job].fingerprint.bytes + 1);
}

void Progress::on_frame(std::size_t job, const SourceInfo& info) {
  ++counts_.frames;
  if (info.frame_count <= 1) return;
  UnderWay& input = under_way_[job];
  ++input.frames;
  input.expected_frames = info.frame_count;
}

void Progress::set_frames(std::size_t job, std::int64_t frames, const SourceInfo& info) {
  under_way_[job] = {0, frames, info.frame_count};
}

void Progress::start_again(std::size_t job) {
  counts_.frames -= under_way_[job].frames;
  under_way_.erase(job);
}

void Progress::post(std::size_t job, InputOutcome outcome) {
  const std::lock_guard lock(mutex_);
  posted_.emplace_back(job, std::move(outcome));
}

void Progress::post_share(std::size_t job, double share) {
  const std::lock_guard lock(mutex_);
  posted_shares_[job] = share;
}

void Progress::count(std::size_t job, const InputOutcome& outcome) {
  if (outcome.status == InputStatus::skipped) {
    ++counts_.skipped;
    return;
  }
  under_way_.erase(job);
  ended_weight_ += weight_of(job);
  ++(outcome.status == InputStatus::ok ? counts_.done : counts_.failed);
  counts_.keypoints += outcome.keypoints;
  counts_.dropped_frames += outcome.dropped_frames;
  counts_.warnings += std::ssize(outcome.warnings);
}

void Progress::tell_if_due() {
  if (Clock::now() >= next_due_) tell();
}

BatchProgress Progress::tell() {
  Endings endings;
  {
    const std::lock_guard lock(mutex_);
    endings.swap(posted_);
    for (const auto& [job, share] : posted_shares_) under_way_[job].share = share;
    posted_shares_.clear();
  }
  for (const auto& [job, outcome] : endings) {
    count(job, outcome);
    observer_.on_input(without_passwords(jobs_[job].input), outcome);
  }
  double weight = ended_weight_;
  for (const auto& [job, input] : under_way_) {
    const auto frames = static_cast<double>(input.frames + input.frames_before);
    weight +=
        weight_of(job) *
        std::min(std::max(frames / static_cast<double>(input.expected_frames), input.share), 1.0);
  }
  counts_.share = total_weight_ > 0 ? std::min(weight / total_weight_, 1.0) : 1;
  counts_.seconds = std::chrono::duration<double>(Clock::now() - start_).count();
  observer_.on_progress(counts_);
  next_due_ = Clock::now() + progress_interval;
  return counts_;
}

}  // namespace fourcorner::batch
