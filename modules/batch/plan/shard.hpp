#pragma once

#include "batch/plan/jobs.hpp"

namespace fourcorner::batch {

/// The jobs of one shard, in their order.
std::vector<Job> take_shard(std::vector<Job> jobs, Shard shard);

}  // namespace fourcorner::batch
