#pragma once

#include "fourcorner/frame.hpp"
#include "io/file_tags.hpp"

namespace fourcorner::io {

/// Returns whether an EXIF orientation makes rows into columns.
inline bool transposes(int orientation) { return orientation >= 5 && orientation <= 8; }

/// Makes the frame as viewers show it, given its EXIF or TIFF orientation, and updates its info.
void turn_upright(Frame& frame, int orientation, ImageAllocator& allocator);

/// Returns the frame's XMP, in which the orientation is reset if its pixels were turned, and which
/// states no resolution if they were zoomed.
std::string upright_xmp(const ImageInfo& info);

}  // namespace fourcorner::io
