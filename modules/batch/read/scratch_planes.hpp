#pragma once

#include <filesystem>

#include "core/planes.hpp"

namespace fourcorner::batch {

/// Keeps small volumes in memory, and others in one file in `folder`, which has no name and so
/// cannot be left behind. Those throw OutputError if the disk is full.
MakePlanes scratch_planes_in(const std::filesystem::path& folder);

}  // namespace fourcorner::batch
