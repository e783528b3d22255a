#pragma once

#include <filesystem>

#include "core/recording.hpp"

namespace fourcorner::io {

/// The recording of each of the files. A video or a stack that stands alone has none until it is
/// opened, and neither has an empty name. Unless `needs_whole_sets`, a file that the others' names
/// imply does not count as missing.
std::vector<Member> find_recordings(const std::vector<std::string>& files, bool needs_whole_sets);

// These are the parts of it that read names.

/// It is the same for files whose names differ only in numbered axes, and empty without any.
std::string axis_pattern(const std::filesystem::path& file);
/// Joins the recordings of single files that have the same pattern. Null if they do not fit.
std::shared_ptr<Recording> join_by_names(const std::vector<const Recording*>& parts);
std::optional<double> seconds_in_name(const std::filesystem::path& file);

}  // namespace fourcorner::io
