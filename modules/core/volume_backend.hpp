#pragma once

#include <array>
#include <functional>
#include <opencv2/core/mat.hpp>

#include "fourcorner/options.hpp"

namespace fourcorner {

/// Planes, rows and columns.
using Lengths = std::array<int, 3>;

inline std::size_t voxels_in(Lengths size) { return std::size_t{1} * size[0] * size[1] * size[2]; }

/// What Richardson-Lucy must know of all samples before it starts.
struct SampleSums {
  double low = 0;
  double high = 0;
  double sum = 0;
  double count = 0;
  double negatives = 0;
};

/// One filter on blocks of one size.
struct BlockPlan {
  Filter filter;  ///< Its own PSF is not used.
  cv::Mat1f psf;  ///< Of three dimensions, centred at half its size, rounded down.
  Lengths size;
  Lengths padded;
  Border border;
  double flatness = 1;  ///< A voxel's width over its depth.
};

/// Filters blocks of a volume on one back end. Planes are as wide as the padded block.
class VolumeBackend {
 public:
  virtual ~VolumeBackend() = default;
  virtual void put(int plane, const cv::Mat1f& rows) = 0;
  /// Tells `goes_on` the share that is done, and gives up if that returns false.
  virtual bool run(const SampleSums& sums, const std::function<bool(double)>& goes_on) = 0;
  /// As many as `rows` has, from `top` on.
  virtual void get(int plane, int top, cv::Mat1f& rows) = 0;
};

/// How many arrays of the padded size the filter holds, with the transforms' work area.
inline int arrays_for(const Filter& filter, bool has_margin) {
  const auto* iterative = std::get_if<RichardsonLucy>(&filter);
  if (iterative == nullptr) return 5;
  return 6 + (has_margin ? 1 : 0) + (iterative->accelerate ? 1 : 0);
}

}  // namespace fourcorner
