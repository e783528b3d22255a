#pragma once

#include "batch/plan/jobs.hpp"

namespace fourcorner::batch {

/// Fits the jobs' names to the results that the folder has. An input keeps the name that it has
/// there, and one whose name is another input's gets a longer one. Every shard works this out
/// alike.
void respect_earlier_names(const std::filesystem::path& folder, std::vector<Job>& jobs);

/// For a run that overwrites. Throws UsageError if a result would take the name of a file that no
/// run has planned.
void refuse_to_replace_strangers(const std::filesystem::path& folder, const std::vector<Job>& jobs);

}  // namespace fourcorner::batch
