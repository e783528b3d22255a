#pragma once

#include "batch/folder/manifest.hpp"
#include "engine/sequence/dependencies.hpp"

namespace fourcorner::batch {

/// One reading of a file, which the stage threads know as an input.
struct Task {
  std::size_t job;
  int file;         ///< It counts the files of the job's recording.
  bool is_context;  ///< It reads another file than the job's own, only for what that leaves behind.
  bool continues;   ///< It goes on with the SequenceState of the task before.
};

/// Those that are neither skipped nor done, in their order.
std::vector<std::size_t> pending_jobs(const std::vector<Job>& jobs, const Manifest& manifest);

/// The files of each recording come together, and in its order.
std::vector<Task> list_tasks(const std::vector<Job>& jobs, const std::vector<std::size_t>& pending,
                             const sequence::Dependencies& needs);

}  // namespace fourcorner::batch
