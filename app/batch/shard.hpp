#pragma once

#include "batch/jobs.hpp"

namespace fourcorner::app {

/// "I/N", or "slurm" for this task's place in its job array or job step. Throws UsageError.
Shard parse_shard(const std::string& text);

/// The jobs of one shard, in their order.
std::vector<Job> take_shard(std::vector<Job> jobs, Shard shard);

}  // namespace fourcorner::app
