#pragma once

// Which other frames of its recording a frame's result depends on.

#include "core/recording.hpp"
#include "filter/descriptor.hpp"

namespace fourcorner::sequence {

/// The most that any of the filters asks for.
filter::OtherFrames other_frames(const Options& options);

struct Dependencies {
  explicit Dependencies(const Options& options);

  /// Whether frames leave something in the SequenceState for later ones.
  bool keeps_state() const { return previous || first || all_before || leader; }
  /// Whether a frame's alignment depends on later frames, so that a survey must come first.
  bool looks_ahead() const { return all_after || leader > 0; }

  /// The frames that must go through the same SequenceState before this one, in order. Of a chain
  /// through all earlier ones, it has only the last few. `reference` is that of the first.
  std::vector<PageId> lead_in(const Recording& recording, PageId page, int longest_chain,
                              const std::function<PageId(PageId)>& reference = {}) const;

  bool previous = false;
  bool first = false;  ///< The first frame that shows anything is the reference.
  bool all_before = false;
  bool all_after = false;
  std::optional<int> leader;  ///< The other channels take their alignment from this one.
};

/// The frames around one, in order and without itself.
std::vector<PageId> window_around(const Recording& recording, PageId page,
                                  filter::OtherFrames frames);

}  // namespace fourcorner::sequence
