#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "batch/manifest.hpp"
#include "pipeline/stage_threads.hpp"

namespace fourcorner::app {

struct StageTime {
  std::string name;
  double seconds;  ///< Added up over its threads.
  int threads;
};

/// Counts what a run has done, for the progress bar and the summary. Any thread may call it.
class Progress {
 public:
  /// `weights` has each input's share of the work, in any unit; 0 for one that never ends here.
  Progress(std::vector<double> weights, std::size_t done_before);

  void on_frame(const InputState& input, std::int64_t frame_index);
  void on_end(std::size_t input, const Outcome& outcome);
  void on_skip();

  /// Redraws the bar, if that is due.
  void show();
  void summarise(const std::string& device, const std::vector<StageTime>& stages);
  bool any_failed();

 private:
  using Clock = std::chrono::steady_clock;

  double elapsed_seconds() const;

  std::mutex mutex_;
  std::vector<double> weights_;
  std::ptrdiff_t inputs_;
  double total_weight_;
  double ended_weight_ = 0;
  std::map<std::size_t, double> partial_weights_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_draw_ = start_;
  std::size_t done_before_;
  std::int64_t done_ = 0;
  std::int64_t failed_ = 0;
  std::int64_t skipped_ = 0;
  std::int64_t frames_ = 0;
  std::int64_t dropped_frames_ = 0;
  std::int64_t keypoints_ = 0;
};

}  // namespace fourcorner::app
