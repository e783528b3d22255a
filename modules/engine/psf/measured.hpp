#pragma once

#include <opencv2/core/mat.hpp>

#include "fourcorner/filters.hpp"

namespace fourcorner::psf {

/// A PSF from a file, as planes, rows and columns.
struct Measured {
  cv::Mat1d values;  ///< Without their background.
  cv::Vec3d centre;
  VoxelSize voxel;
};

/// Throws InputError if there is no light in it.
Measured prepare(cv::Mat1d values, VoxelSize stated, const PsfFile& file);
/// Centred at half its size, rounded down, and not normalised.
cv::Mat1d sample(const Measured& measured, VoxelSize voxel);

inline cv::Mat1d plane_of(const cv::Mat1d& volume, int z) {
  return {volume.size[1], volume.size[2], const_cast<double*>(volume.ptr<double>(z))};
}

}  // namespace fourcorner::psf
