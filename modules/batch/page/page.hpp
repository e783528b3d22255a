#pragma once

#include "batch/folder/report.hpp"

namespace fourcorner::batch {

/// Writes the folder's report.html, and returns its path. Throws OutputError, also for a file of
/// that name that it did not write.
std::filesystem::path write_page(const std::filesystem::path& folder, const Report& report);

}  // namespace fourcorner::batch
