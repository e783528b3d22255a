#pragma once

#include "core/frame_layout.hpp"
#include "core/recording.hpp"

namespace fourcorner::sequence {

/// A first reading of a recording, for alignments that depend on frames still to come: a smooth
/// path, a crop, or a leading channel that is not the first.
class AlignmentSurvey {
 public:
  AlignmentSurvey(std::shared_ptr<const Recording> recording, AlignOptions align)
      : recording_(std::move(recording)), align_(std::move(align)) {
    check_leader(*recording_, align_);
  }

  /// Throws InputError if the recording lacks the leading channel.
  static void check_leader(const Recording& recording, const AlignOptions& align);

  /// The settings that the first reading is to be processed with.
  static Options only_measuring(Options options);

  bool leads(PageId page) const { return recording_->place_of(page).channel == align_.channel; }
  void add(PageId page, const Result& result);
  /// Call it once all frames have been added.
  void finish();
  Alignment alignment_of(PageId page) const;

 private:
  struct Measured {
    Alignment alignment;
    double time;
    cv::Size size;
    FrameLayout layout;
  };

  std::shared_ptr<const Recording> recording_;
  AlignOptions align_;
  std::map<PageId, Measured> leaders_;
};

}  // namespace fourcorner::sequence
