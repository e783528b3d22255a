#pragma once

#include "batch/plan/jobs.hpp"

namespace fourcorner::batch {

/// Gives each job its recording, and what its result depends on within that.
void find_contexts(std::vector<Job>& jobs, const Options& options, bool has_volumes);

/// The first frame of that one's sequence that can be read and is not blank, or else the last.
PageId reference_for(const Member& member, PageId page);

}  // namespace fourcorner::batch
