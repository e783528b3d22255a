#pragma once

#include "core/backend.hpp"
#include "engine/named_image.hpp"
#include "engine/sequence/calm_range.hpp"
#include "fourcorner/processor.hpp"

namespace fourcorner::sequence {

/// Filters some frames of a sequence, each alone, and settles from them what all its frames get.
class FrameSurvey {
 public:
  FrameSurvey(Options options, NamedImages images)
      : options_(std::move(options)), images_(std::move(images)) {}

  /// How many frames those settings want surveyed, if the frames are of that type.
  static int frames_wanted(const Options& options, int type);

  /// It keeps the last `frames_wanted`.
  void add(Frame frame);
  /// Null if there is nothing to settle.
  std::shared_ptr<const Surveyed> settle();
  void clear();

 private:
  Options options_;
  NamedImages images_;
  std::optional<Processor> processor_;
  std::vector<std::vector<Finding>> findings_;
  std::vector<Levels> levels_;
};

}  // namespace fourcorner::sequence
