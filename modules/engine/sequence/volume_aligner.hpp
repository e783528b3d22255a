#pragma once

#include "engine/named_image.hpp"
#include "motion/volume_motion.hpp"

namespace fourcorner::sequence {

algo::VolumeHoles holes_of(const Missing& missing, const ImageInfo& info);

/// Measures a sequence of volumes. Each gets one transform, from the sum of its planes, and one
/// shift along Z. It works where the planes lie, and keeps only thumbnails of them.
class VolumeAligner {
 public:
  /// The planes will lie where `example` does.
  VolumeAligner(const Options& options, const NamedImages& images, const Frame& example);

  void restart() { is_first_ = true; }
  /// The volume ends at the first plane that `fetch` does not have.
  Alignment measure(int planes, const std::function<std::optional<Frame>(int)>& fetch);

 private:
  double depth_of(const cv::Matx23d& transform, int planes);

  Missing missing_;
  AlignTarget against_;
  Processor processor_;
  std::unique_ptr<VolumeMotion> motion_;
  bool is_first_ = true;
  bool has_reference_ = false;
  double reference_dz_ = 0;
  double last_dz_ = 0;
  float best_score_ = 0;  ///< No volume has been more like the present reference.
};

}  // namespace fourcorner::sequence
