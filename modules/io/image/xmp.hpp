#pragma once

#include "io/image/orientation.hpp"

namespace fourcorner::io {

/// Returns the frame's XMP as it is true of the result: upright, with its regions moved along, and
/// without thumbnails, or a resolution if it was zoomed.
std::string restated_xmp(const Relocation& moved, Warnings& warnings);

}  // namespace fourcorner::io
