#pragma once

#include <string>

#include "fourcorner/filters.hpp"

namespace fourcorner::io {

/// As ImageJ or OME states it in a TIFF's description. `pixels_a_unit` is the page's XResolution.
VoxelSize voxel_size_of(const std::string& description, double pixels_a_unit);

}  // namespace fourcorner::io
