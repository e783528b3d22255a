#pragma once

#include <memory>

#include "core/backend.hpp"
#include "fourcorner/processor.hpp"

namespace fourcorner {

/// Validates the options and looks up the images that they name. Throws SettingsError.
std::shared_ptr<const Snapshot> take_snapshot(const Options& options, const ImageLookup& lookup);

}  // namespace fourcorner
