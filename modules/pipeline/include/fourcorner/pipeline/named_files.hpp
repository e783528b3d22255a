#pragma once

#include <string>
#include <vector>

#include "fourcorner/options.hpp"

namespace fourcorner {

/// The PSFs, mask and reference image that a Processor reads for these options.
std::vector<std::string> files_named_by(Options options);

}  // namespace fourcorner
