#pragma once

#include <filesystem>

#include "core/recording.hpp"

namespace fourcorner::io {

/// What the settings do across frames, which decides whether a gap among numbered names matters.
enum class Links { none, sequences, volumes };

/// The recording of each of the files. A video or a stack that stands alone has none until it is
/// opened, and neither has an empty name.
std::vector<Member> find_recordings(const std::vector<std::string>& files,
                                    Links links = Links::none);

// These are the parts of it that read names.

/// Joins those recordings, of one file each and all in one folder, whose names differ only in
/// numbered axes.
std::vector<std::shared_ptr<Recording>> join_by_names(const std::vector<const Recording*>& files,
                                                      Links links);
/// The time that each name states. It is empty unless all have one.
std::vector<double> seconds_in_names(const std::vector<std::string>& files);

}  // namespace fourcorner::io
