#pragma once

#include "batch/folder/manifest.hpp"
#include "batch/plan/series.hpp"

namespace fourcorner::batch {

/// One reading of a file, which the stage threads know as an input.
struct Task {
  std::size_t job;
  std::size_t place;  ///< In the job's series.
  bool is_context;    ///< Reads another image of that series, only for what it leaves behind.
  bool continues;     ///< The task before is of the same series.

  const std::string& input(const Job& own) const {
    return is_context ? own.series->inputs[place] : own.input;
  }
};

/// Those that are neither skipped nor done, in their order.
std::vector<std::size_t> pending_jobs(const std::vector<Job>& jobs, const Manifest& manifest);
std::vector<Task> list_tasks(const std::vector<Job>& jobs, const std::vector<std::size_t>& pending,
                             Context context);

/// Its errors hold only the cause. `max_frames` is 0 for all.
std::unique_ptr<Source> open_task(const Task& task, const Job& job, const Decoding& decoding,
                                  std::int64_t max_frames);

}  // namespace fourcorner::batch
