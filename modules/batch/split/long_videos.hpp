#pragma once

#include <list>
#include <set>

#include "batch/pass.hpp"
#include "batch/read/first_pass.hpp"
#include "batch/split/split_job.hpp"

namespace fourcorner::batch {

/// The jobs of a run that are done in parts, side by side, before all others.
class LongVideos {
 public:
  /// Called from any thread.
  using Finish = std::function<void(std::size_t job, Written)>;

  /// Takes those of the `pending` jobs that can be split.
  LongVideos(const WriterSetup& setup, Inputs& inputs, const FirstPass& first_pass,
             const std::vector<Job>& jobs, const std::vector<std::size_t>& pending,
             const Finish& finish, const std::stop_token& stop);

  /// Returns the jobs that are settled. The others are left to be done in one piece.
  std::set<std::size_t> run(Processor& processor, Progress& progress, const std::stop_token& stop,
                            BatchSummary& summary);

 private:
  struct PartTask {
    std::size_t job;
    int part;
    int max_open;
    bool has_begun = false;
  };

  int count_lanes() const;
  std::vector<PartTask> list_parts(int lanes) const;

  const WriterSetup& setup_;
  Inputs& inputs_;
  const FirstPass& first_pass_;
  const std::vector<Job>& jobs_;
  std::map<std::size_t, SplitJob> videos_;
};

}  // namespace fourcorner::batch
