#pragma once

// The settings that a folder of results was made with.

#include "fourcorner/batch.hpp"

namespace fourcorner::batch {

inline constexpr const char* settings_name = "config.yaml";

/// Throws UsageError if the results would differ from those that the settings in `file` give.
void require_same_settings(const std::filesystem::path& file, Options options);

/// A run that resumes leaves the file as it is, since the finished parts of videos go by its text.
void write_settings(const BatchRequest& request, const Options& options);

}  // namespace fourcorner::batch
