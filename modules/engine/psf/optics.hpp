#pragma once

// PSFs from scalar diffraction at an evenly lit pupil, for a sample that matches the immersion.

#include <opencv2/core/mat.hpp>

#include "fourcorner/filters.hpp"

namespace fourcorner::psf {

/// Planes, rows and columns, centred and not normalised. It reaches no further than a volume of
/// that many planes can use. Throws InputError if it lacks a voxel size.
cv::Mat1d draw(const Optics& optics, VoxelSize voxel, int planes);

}  // namespace fourcorner::psf
