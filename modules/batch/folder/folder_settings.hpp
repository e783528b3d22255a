#pragma once

// The settings that a folder of results was made with.

#include "fourcorner/batch.hpp"

namespace fourcorner::batch {

inline constexpr const char* settings_name = "config.yaml";

/// `options`, unless the run resumes a folder that release 0.1 began with the same preset. The
/// filters are then those that the preset had, so that all of the folder's results are alike.
Options options_to_run(const BatchRequest& request, const Options& options);

/// Throws UsageError if the results would differ from those that the settings in `file` give.
void require_same_settings(const std::filesystem::path& file, Options options);

/// A run that resumes a folder from release 0.1 leaves its file, so that the next can tell too.
void write_settings(const BatchRequest& request, const Options& options);

}  // namespace fourcorner::batch
