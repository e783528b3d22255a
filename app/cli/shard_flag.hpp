#pragma once

#include "fourcorner/batch.hpp"

namespace fourcorner::app {

/// Takes "I/N", or "slurm" for this task's place in its job array or job step. Throws UsageError.
Shard parse_shard(const std::string& text);

}  // namespace fourcorner::app
