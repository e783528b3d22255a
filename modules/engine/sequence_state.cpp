#include "engine/sequence_state.hpp"

#include <utility>

#include "motion/homography.hpp"

namespace fourcorner {

void SequenceState::begin(Submission& submission) {
  if (std::exchange(must_restart_, false)) submission.frame.starts_sequence = true;
  if (submission.settings->options.features.match.against != MatchTarget::previous) {
    memory_.reset();
  } else if (!memory_ || submission.frame.starts_sequence) {
    memory_ = std::make_shared<SequenceMemory>();
  }
  submission.sequence = memory_;
}

void SequenceState::complete(const Snapshot& settings, Result& result) {
  const MatchOptions& options = settings.options.features.match;
  if (options.against != MatchTarget::previous || result.input.starts_sequence)
    previous_keypoints_.reset();
  Matches& matches = result.matches;
  if (options.against == MatchTarget::reference) {
    matches.other_keypoints = settings.reference_keypoints;
  } else if (previous_keypoints_) {
    matches.other_keypoints = std::move(*previous_keypoints_);
  } else {
    matches.pairs.clear();
  }
  if (options.against == MatchTarget::previous) previous_keypoints_ = result.keypoints;
  motion::fit_homography(result.keypoints, options.max_error, matches);
}

}  // namespace fourcorner
