#include "engine/psf/optics.hpp"

#include <complex>
#include <opencv2/imgproc.hpp>

#include "engine/psf/measured.hpp"
#include "filter/taps.hpp"

namespace fourcorner::psf {
namespace {

constexpr int max_reach = 128;
constexpr int max_depth = 512;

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

/// How far the aberration spreads the focus along the axis.
double spread_of(const Optics& lens) {
  return lens.specimen_index > 0 ? 2 * std::abs(lens.depth * (lens.index / lens.specimen_index - 1))
                                 : 0;
}

/// In a widefield microscope, each plane gets light from all others.
Radii radii_of(const Optics& lens, VoxelSize voxel, int planes) {
  const bool is_confocal = lens.microscope == Microscope::confocal;
  const double length =
      is_confocal
          ? 3 * std::max(1.0, lens.pinhole * lens.pinhole) * focal_depth(lens) + spread_of(lens)
      : lens.microscope == Microscope::light_sheet ? 1.5 * lens.sheet
                                                   : INFINITY;
  const int deep = planes > 1 ? voxels_to(length, voxel.z, std::min(planes - 1, max_depth)) : 0;
  const double cone = is_confocal ? lens.pinhole * airy_radius(lens)
                                  : deep * voxel.z * std::tan(std::asin(lens.na / lens.index));
  return {voxels_to(8 * airy_radius(lens) + cone, voxel.xy, max_reach), deep};
}

/// One ring of the pupil.
struct Ray {
  double sideways;  ///< This and the next are its wave's numbers in the immersion.
  double along;
  std::complex<double> amplitude;  ///< It has the phase that the specimen has added.
};

/// Light that leaves the specimen more steeply than its index allows never reaches the lens.
std::vector<Ray> rays_of(const Optics& lens, int count) {
  const double wave = 2 * CV_PI / lens.wavelength;
  const bool is_matched = lens.specimen_index == 0 || lens.depth == 0;
  const double specimen = is_matched ? lens.index : lens.specimen_index;
  const double aperture = std::asin(std::min(lens.na, specimen) / lens.index);
  std::vector<Ray> rays;
  for (int ray = 0; ray < count; ++ray) {
    const double angle = aperture * (ray + 0.5) / count;
    const double sine = lens.index * std::sin(angle);
    const double along = wave * lens.index * std::cos(angle);
    const double inside = wave * std::sqrt(specimen * specimen - sine * sine);
    rays.push_back({wave * sine, along,
                    std::polar(std::sin(2 * angle) / count, lens.depth * (along - inside))});
  }
  return rays;
}

/// Moves the origin to where the axis is brightest.
void refocus(std::vector<Ray>& rays, double reach, double step) {
  double best = 0;
  double brightest = 0;
  const int steps = voxels_to(reach, step, 2000);
  for (int i = -steps; i <= steps && steps > 0; ++i) {
    const double z = reach * i / steps;
    std::complex<double> sum;
    for (const Ray& ray : rays) sum += ray.amplitude * std::polar(1.0, ray.along * z);
    if (std::norm(sum) > brightest) std::tie(best, brightest) = std::pair(z, std::norm(sum));
  }
  for (Ray& ray : rays) ray.amplitude *= std::polar(1.0, ray.along * best);
}

/// A row for each plane, and a column for each `step` from the axis.
cv::Mat1d profiles(const Optics& lens, int deep, double depth, int radii, double step) {
  const double wave = 2 * CV_PI * lens.index / lens.wavelength;
  const int count = static_cast<int>(
      std::min(200 + wave * (radii * step + deep * depth + spread_of(lens)), 8000.0));
  std::vector<Ray> rays = rays_of(lens, count);
  refocus(rays, spread_of(lens), focal_depth(lens) / 32);
  cv::Mat1d rings(count, radii);
  cv::parallel_for_({0, count}, [&](const cv::Range& own) {
    for (int i = own.start; i < own.end; ++i) {
      for (int r = 0; r < radii; ++r) rings(i, r) = j0(rays[i].sideways * r * step);
    }
  });
  cv::Mat1d light(2 * deep + 1, radii);
  cv::parallel_for_({0, light.rows}, [&](const cv::Range& own) {
    for (int z = own.start; z < own.end; ++z) {
      cv::Mat1d real(1, radii, 0.0);
      cv::Mat1d imaginary(1, radii, 0.0);
      for (int i = 0; i < count; ++i) {
        const auto field = rays[i].amplitude * std::polar(1.0, rays[i].along * (z - deep) * depth);
        cv::scaleAdd(rings.row(i), field.real(), real, real);
        cv::scaleAdd(rings.row(i), field.imag(), imaginary, imaginary);
      }
      cv::add(real.mul(real), imaginary.mul(imaginary), light.row(z));
    }
  });
  return light;
}

cv::Mat1d intensity(const Optics& lens, VoxelSize voxel, Radii reach) {
  // A pixel that is too large to resolve the pattern takes the mean of several points.
  const int parts = voxels_to(voxel.xy, lens.wavelength / (4 * lens.na), 8);
  const int fineness = std::min(16 * parts, 8000 / (reach.across + 1));
  const cv::Mat1d table = profiles(lens, reach.deep, voxel.z, fineness * (reach.across + 2) * 3 / 2,
                                   voxel.xy / fineness)
                              .t();
  const int side = 2 * reach.across + 1;
  cv::Mat1d volume(3, cv::Vec3i(table.cols, side, side).val);
  const auto offset = [&](int part) { return (part + 0.5) / parts - 0.5; };
  // One eighth of a plane gives all the rest.
  for (int y = 0; y <= reach.across; ++y) {
    for (int x = 0; x <= y; ++x) {
      std::vector<double> sums(table.cols);
      for (int part = 0; part < parts * parts; ++part) {
        const double radius =
            fineness * std::hypot(x + offset(part % parts), y + offset(part / parts));
        const int at = static_cast<int>(radius);
        for (int z = 0; z < table.cols; ++z)
          sums[z] += algo::mix(table(at, z), table(at + 1, z), radius - at);
      }
      for (int z = 0; z < table.cols; ++z) {
        for (const int row : {reach.across - y, reach.across + y}) {
          for (const int column : {reach.across - x, reach.across + x})
            volume(z, row, column) = volume(z, column, row) = sums[z];
        }
      }
    }
  }
  return volume;
}

}  // namespace

cv::Mat1d draw(const Optics& optics, VoxelSize voxel, int planes) {
  const Radii reach = radii_of(optics, voxel, planes);
  cv::Mat1d seen = intensity(optics, voxel, reach);
  if (optics.microscope == Microscope::light_sheet) {
    for (int z = 0; z < seen.size[0]; ++z)
      plane_of(seen, z) *= std::exp2(-algo::square(2 * (z - reach.deep) * voxel.z / optics.sheet));
  }
  if (optics.microscope != Microscope::confocal) return seen;
  const double radius = optics.pinhole * airy_radius(optics) / voxel.xy;
  filter::Taps disk = filter::taps_of(DiskPsf{std::clamp<double>(radius, 0.1, 2 * reach.across)});
  const cv::Mat1d pinhole(disk.size.height, disk.size.width, disk.values.data());
  for (int z = 0; z < seen.size[0]; ++z)
    cv::filter2D(plane_of(seen, z), plane_of(seen, z), -1, pinhole, {-1, -1}, 0,
                 cv::BORDER_CONSTANT);
  Optics laser = optics;
  laser.wavelength = optics.excitation;
  cv::multiply(seen, intensity(laser, voxel, reach), seen);
  return seen;
}

}  // namespace fourcorner::psf
