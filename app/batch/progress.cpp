#include "batch/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/console.hpp"

namespace fourcorner::app {
namespace {

std::string as_clock(double seconds) {
  const auto whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

Progress::Progress(std::vector<double> weights, std::size_t done_before)
    : weights_(std::move(weights)),
      inputs_(std::ssize(weights_) - std::count(weights_.begin(), weights_.end(), 0.0)),
      total_weight_(std::accumulate(weights_.begin(), weights_.end(), 0.0)),
      done_before_(done_before) {}

void Progress::on_frame(const InputState& input, std::int64_t frame_index) {
  const std::lock_guard lock(mutex_);
  ++frames_;
  if (input.info.frame_count <= 1) return;
  const double share =
      static_cast<double>(frame_index) / static_cast<double>(input.info.frame_count);
  partial_weights_[input.index] = weights_[input.index] * std::min(share, 1.0);
}

void Progress::on_end(std::size_t input, const Outcome& outcome) {
  const std::lock_guard lock(mutex_);
  partial_weights_.erase(input);
  ended_weight_ += weights_[input];
  ++(outcome.status == Status::ok ? done_ : failed_);
  keypoints_ += outcome.keypoints;
  dropped_frames_ += outcome.dropped_frames;
}

void Progress::on_skip() {
  const std::lock_guard lock(mutex_);
  ++skipped_;
}

void Progress::show() {
  const std::lock_guard lock(mutex_);
  if (Clock::now() < next_draw_) return;
  next_draw_ = Clock::now() + std::chrono::milliseconds(200);

  double weight = ended_weight_;
  for (const auto& [input, partial] : partial_weights_) weight += partial;
  const double share = total_weight_ > 0 ? std::min(weight / total_weight_, 1.0) : 0;
  constexpr int bar_width = 20;
  const double seconds = elapsed_seconds();
  show_status(fmt::format("[{:<{}}] {:3.0f}%  {}/{} inputs  {:.0f} frames/s  {} left",
                          std::string(static_cast<int>(share * bar_width), '#'), bar_width,
                          100 * share, done_ + failed_, inputs_,
                          static_cast<double>(frames_) / seconds,
                          share > 1e-6 ? as_clock(seconds * (1 - share) / share) : "?"));
}

void Progress::summarise(const std::string& device, const std::vector<StageTime>& stages) {
  const std::lock_guard lock(mutex_);
  std::string counts = fmt::format("{} done, {} failed, {} skipped", done_, failed_, skipped_);
  if (done_before_ > 0) counts += fmt::format(", {} done before", done_before_);
  say(counts + ".");
  if (frames_ == 0) return;

  const double seconds = elapsed_seconds();
  say(fmt::format("{} and {} in {:.2f} s, {:.1f} frames/s, on {}.", counted(frames_, "frame"),
                  counted(keypoints_, "keypoint"), seconds, static_cast<double>(frames_) / seconds,
                  device));
  if (dropped_frames_ > 0) say(counted(dropped_frames_, "live frame") + " dropped.");
  std::string times = "Time per thread:";
  for (const StageTime& stage : stages) {
    times += fmt::format(" {} {:.2f} s (x{}),", stage.name, stage.seconds / stage.threads,
                         stage.threads);
  }
  times.back() = '.';
  const auto slowest = std::max_element(
      stages.begin(), stages.end(),
      [](const auto& a, const auto& b) { return a.seconds / a.threads < b.seconds / b.threads; });
  say(times + " Slowest stage: " + slowest->name + ".");
}

bool Progress::any_failed() {
  const std::lock_guard lock(mutex_);
  return failed_ > 0;
}

double Progress::elapsed_seconds() const {
  return std::max(std::chrono::duration<double>(Clock::now() - start_).count(), 1e-6);
}

}  // namespace fourcorner::app
