#include "engine/psf/optics.hpp"

#include <complex>
#include <opencv2/imgproc.hpp>

#include "engine/psf/measured.hpp"
#include "filter/taps.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner::psf {
namespace {

constexpr int max_reach = 128;

/// Of the first dark ring, and of the first dark point on the axis.
double airy_radius(const Optics& lens) { return 0.61 * lens.wavelength / lens.na; }
double focal_depth(const Optics& lens) {
  return lens.wavelength / (lens.index - std::sqrt(lens.index * lens.index - lens.na * lens.na));
}

/// In voxels from the centre.
struct Radii {
  int across;
  int deep;
};

int voxels_to(double length, double voxel, int most) {
  return static_cast<int>(std::min<double>(std::ceil(length / voxel), most));
}

Radii radii_of(const Optics& lens, VoxelSize voxel, int planes, double depths, bool has_cone) {
  if (voxel.xy <= 0 || (planes > 1 && voxel.z <= 0)) {
    throw InputError(Diagnostic{codes::no_voxel_size,
                                "a PSF from the optics needs the voxel size, which the input does "
                                "not state for square pixels"});
  }
  const int deep =
      planes > 1 ? voxels_to(depths * focal_depth(lens), voxel.z, std::min(planes - 1, max_reach))
                 : 0;
  const double cone = has_cone ? deep * voxel.z * std::tan(std::asin(lens.na / lens.index)) : 0;
  return {voxels_to(8 * airy_radius(lens) + cone, voxel.xy, max_reach), deep};
}

/// A row for each plane from the focus on, and a column for each `step` from the axis.
cv::Mat1d profiles(const Optics& lens, int planes, double depth, int radii, double step) {
  const double wave = 2 * CV_PI * lens.index / lens.wavelength;
  const double aperture = std::asin(lens.na / lens.index);
  const int rays = static_cast<int>(std::min(200 + wave * (radii * step + planes * depth), 8000.0));
  cv::Mat1d rings(rays, radii);
  cv::Mat1d real(planes, rays);
  cv::Mat1d imaginary(planes, rays);
  for (int ray = 0; ray < rays; ++ray) {
    const double angle = aperture * (ray + 0.5) / rays;
    for (int r = 0; r < radii; ++r) rings(ray, r) = j0(wave * std::sin(angle) * r * step);
    for (int z = 0; z < planes; ++z) {
      const auto phase = std::polar(std::sin(2 * angle) / rays, wave * std::cos(angle) * z * depth);
      real(z, ray) = phase.real();
      imaginary(z, ray) = phase.imag();
    }
  }
  real = real * rings;
  imaginary = imaginary * rings;
  return real.mul(real) + imaginary.mul(imaginary);
}

cv::Mat1d intensity(const Optics& lens, VoxelSize voxel, Radii reach) {
  // A pixel that is too large to resolve the pattern takes the mean of several points.
  const int parts = voxels_to(voxel.xy, lens.wavelength / (4 * lens.na), 8);
  const int fineness = std::min(16 * parts, 8000 / (reach.across + 1));
  const cv::Mat1d table = profiles(lens, reach.deep + 1, voxel.z,
                                   fineness * (reach.across + 2) * 3 / 2, voxel.xy / fineness);
  const int side = 2 * reach.across + 1;
  cv::Mat1d volume(3, cv::Vec3i(2 * reach.deep + 1, side, side).val, 0.0);
  const auto offset = [&](int i) { return (i + 0.5) / parts - 0.5 - reach.across; };
  for (int y = 0; y < side * parts; ++y) {
    for (int x = 0; x < side * parts; ++x) {
      const double radius = fineness * std::hypot(offset(x), offset(y));
      const int at = static_cast<int>(radius);
      for (int z = 0; z < volume.size[0]; ++z) {
        const double* const row = table[std::abs(z - reach.deep)];
        volume(z, y / parts, x / parts) += std::lerp(row[at], row[at + 1], radius - at);
      }
    }
  }
  return volume;
}

}  // namespace

cv::Mat1d draw(const Optics& optics, VoxelSize voxel, int planes) {
  const bool is_wide = optics.microscope == Microscope::widefield;
  const Radii reach = radii_of(optics, voxel, planes, is_wide ? 6 : 3, is_wide);
  cv::Mat1d seen = intensity(optics, voxel, reach);
  if (is_wide) return seen;
  const double radius = optics.pinhole * airy_radius(optics) / voxel.xy;
  filter::Taps disk = filter::taps_of(DiskPsf{std::clamp<double>(radius, 0.1, 2 * reach.across)});
  const cv::Mat1d pinhole(disk.size.height, disk.size.width, disk.values.data());
  for (int z = 0; z < seen.size[0]; ++z)
    cv::filter2D(plane_of(seen, z), plane_of(seen, z), -1, pinhole, {-1, -1}, 0,
                 cv::BORDER_CONSTANT);
  cv::multiply(seen,
               intensity({.na = optics.na, .wavelength = optics.excitation, .index = optics.index},
                         voxel, reach),
               seen);
  return seen;
}

}  // namespace fourcorner::psf
