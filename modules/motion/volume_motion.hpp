#pragma once

#include <vector>

#include "algo/bridge.hpp"
#include "fourcorner/frame.hpp"

namespace fourcorner {

/// How a plane is made from the two that lie around it.
struct PlaneBlend {
  float share;  ///< This much is the second one's.
  int plane;    ///< Each plane's rounding is dithered in its own way.
  algo::VolumeHoles is_hole;
  bool is_outside = false;  ///< It is then all black, or all holes.
};

/// The work on pixels that aligning a volume adds to aligning a frame. The planes must lie in its
/// back end's memory, and so do the frames that it gives.
class VolumeMotion {
 public:
  virtual ~VolumeMotion() = default;

  /// Takes the next plane of a volume that has at most `planes`. Plane 0 starts a new one.
  virtual void add(const Frame& frame, int plane, int planes, algo::VolumeHoles is_hole) = 0;
  /// Returns the sum of its planes' brightness, which is valid until the next volume starts.
  virtual Frame projection() = 0;
  /// Lays it over the reference by the transform. Returns their correlation at each whole shift
  /// along Z, with that of no shift in the middle, or nothing if they differ in size.
  virtual std::vector<float> compare(const cv::Matx23d& transform) = 0;
  /// Makes it the reference, as it was laid.
  virtual void adopt() = 0;

  /// Replaces the pixels of `frame`. All three have one size and type.
  virtual void blend(const Frame& before, const Frame& after, PlaneBlend how, Frame& frame) = 0;
};

}  // namespace fourcorner
