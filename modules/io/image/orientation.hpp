#pragma once

#include "fourcorner/frame.hpp"

namespace fourcorner::io {

/// Makes the frame as viewers show it, given its EXIF or TIFF orientation.
void turn_upright(Frame& frame, int orientation, ImageAllocator& allocator);

}  // namespace fourcorner::io
