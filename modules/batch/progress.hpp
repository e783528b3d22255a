#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "batch/plan/jobs.hpp"

namespace fourcorner::batch {

/// Counts what a run has done, and tells its observer. Only `post` and `post_share` may be called
/// from another thread than the observer's.
class Progress {
 public:
  Progress(const std::vector<Job>& jobs, const std::vector<std::size_t>& pending,
           const BatchProgress& start, BatchObserver& observer);

  void on_frame(std::size_t job, const SourceInfo& info);
  /// For those that an earlier run has done.
  void set_frames(std::size_t job, std::int64_t frames, const SourceInfo& info);
  void start_again(std::size_t job);
  /// Leaves word that a job has ended, for the next `tell`.
  void post(std::size_t job, InputOutcome outcome);

  /// Likewise, of work on a job that gives no frames yet.
  void post_share(std::size_t job, double share);

  void tell_if_due();
  BatchProgress tell();

 private:
  using Clock = std::chrono::steady_clock;
  using Endings = std::vector<std::pair<std::size_t, InputOutcome>>;

  struct UnderWay {
    std::int64_t frames = 0;
    std::int64_t frames_before = 0;
    std::int64_t expected_frames = 1;
    double share = 0;
  };

  double weight_of(std::size_t job) const;
  void count(std::size_t job, const InputOutcome& outcome);

  const std::vector<Job>& jobs_;
  BatchObserver& observer_;
  BatchProgress counts_;
  double total_weight_ = 0;
  double ended_weight_ = 0;
  std::map<std::size_t, UnderWay> under_way_;  ///< By job.
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_due_ = start_;
  std::mutex mutex_;
  Endings posted_;
  std::map<std::size_t, double> posted_shares_;
};

/// How often the observer hears of progress, and so how long a stop can go unnoticed.
inline constexpr std::chrono::milliseconds progress_interval{50};

}  // namespace fourcorner::batch
