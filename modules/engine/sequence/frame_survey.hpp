#pragma once

#include "core/backend.hpp"
#include "engine/named_image.hpp"
#include "engine/sequence/calm_range.hpp"
#include "filter/known.hpp"
#include "fourcorner/processor.hpp"

namespace fourcorner::sequence {

/// Filters some frames of a sequence, each alone, and settles from them what all its frames get.
class FrameSurvey {
 public:
  /// A survey that goes on forgets its oldest frames, and so has no mean.
  FrameSurvey(Options options, NamedImages images, bool goes_on)
      : options_(std::move(options)), images_(std::move(images)), goes_on_(goes_on) {}

  /// How many frames those settings want surveyed, if the frames are of that type.
  static int frames_wanted(const Options& options, int type, bool has_alignment);
  static int frames_wanted(const Options& options, const Frame& frame) {
    return frames_wanted(options, frame.type(), frame.alignment.has_value());
  }

  const Options& options() const { return options_; }
  /// It keeps the last `frames_wanted`.
  void add(Frame frame);
  /// Null if there is nothing to settle.
  std::shared_ptr<const Surveyed> settle();
  void clear();

 private:
  struct Seen {
    std::vector<Finding> findings;
    cv::Size size;  ///< Of what the operators see.
    Levels levels;
    cv::Mat profile;
  };

  void take_tones_out(const std::vector<Filter>& tones, std::vector<cv::Mat>& greys) const;
  void look_for_instrument(Surveyed& surveyed);
  cv::Mat add_to_mean(const Frame& frame);
  void look_at_mean(filter::Sightings& sightings);

  Options options_;
  NamedImages images_;
  bool goes_on_;
  std::optional<Processor> processor_;
  std::optional<Processor> mean_processor_;
  std::unique_ptr<FrameSurvey> tones_;
  std::vector<Frame> pictures_;
  std::vector<Seen> seen_;
  cv::Mat sum_;
  Bands bands_;
};

}  // namespace fourcorner::sequence
