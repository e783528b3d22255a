#pragma once

#include <array>
#include <functional>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>

#include "core/backend.hpp"

namespace fourcorner {

/// Planes, rows and columns.
using Lengths = std::array<int, 3>;

inline std::size_t voxels_in(Lengths size) { return std::size_t{1} * size[0] * size[1] * size[2]; }

/// One filter on blocks of one size.
struct BlockPlan {
  Filter filter;  ///< Its own PSF is not used.
  cv::Mat1f psf;  ///< Of three dimensions, centred at half its size, rounded down.
  Lengths size;
  Lengths padded;
  Border border;
  double flatness = 1;  ///< A voxel's width over its depth.
};

/// Where a block lies along one axis.
struct BlockSpan {
  int start;  ///< Of what it reads. It lies outside only where the axis wraps.
  cv::Range kept;
};

using BlockPlace = std::array<BlockSpan, 3>;

/// Takes a volume's samples into a back end's block, and the filtered ones out to the result.
class BlockIo {
 public:
  virtual ~BlockIo() = default;
  /// Copies the volume to the result, and sums its samples. Nothing if `goes_on` returned false.
  /// Throws InputError for infinity.
  virtual std::optional<SampleSums> start(const std::function<bool()>& goes_on) = 0;
  /// Holes are bridged along their rows.
  virtual void load(const BlockPlace& place) = 0;
  virtual void store(const BlockPlace& place) = 0;
};

/// A volume and the place for its result, both in a GPU's memory and without gaps.
struct DeviceVolume {
  Lengths size;
  const void* in;
  int in_depth;
  void* out;
  int out_depth;
  void* stream;  ///< The cudaStream_t that was the last to use either.
};

/// Which of a volume's samples are filtered.
struct VolumeScope {
  cv::Rect region;
  bool has_nan_holes;
  double no_data;  ///< NaN for none.
  bool has_fill_holes;
};

class Planes;

/// Filters blocks of a volume on one back end. Planes are as wide as the padded block.
class VolumeBackend {
 public:
  virtual ~VolumeBackend() = default;
  virtual void put(int plane, const cv::Mat1f& rows) = 0;
  /// Tells `goes_on` the share that is done, and gives up if that returns false.
  virtual bool run(const SampleSums& sums, const std::function<bool(double)>& goes_on) = 0;
  /// As many as `rows` has, from `top` on.
  virtual void get(int plane, int top, cv::Mat1f& rows) = 0;
  /// In place of `put` and `get`. Null for the CPU.
  virtual std::unique_ptr<BlockIo> open(const DeviceVolume& /*volume*/,
                                        const VolumeScope& /*scope*/) {
    return nullptr;
  }
  /// The same for a volume of one block, which it copies to the GPU as it is, and the result back.
  virtual std::unique_ptr<BlockIo> open(const Planes& /*in*/, Planes& /*out*/,
                                        const VolumeScope& /*scope*/) {
    return nullptr;
  }
};

}  // namespace fourcorner
