#pragma once

#include <memory>

#include "core/backend.hpp"

namespace fourcorner {

/// Validates the options and reads the files that they name. Throws SettingsError.
std::shared_ptr<const Snapshot> take_snapshot(const Options& options);

}  // namespace fourcorner
