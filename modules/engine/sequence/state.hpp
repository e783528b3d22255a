#pragma once

#include <map>

#include "engine/sequence/frame_survey.hpp"
#include "engine/sequence/saved_transforms.hpp"

namespace fourcorner {

/// All that a frame takes from the earlier ones of its sequence. Each input has its own, so inputs
/// can interleave in one Processor, whose thread alone uses it.
///
/// Several frames may be in flight, so it has two ends: `begin` sees them as they are submitted,
/// and `complete` as they are collected.
class SequenceState {
 public:
  /// Gives a frame that has no context, as a live one, what it can have from the earlier frames.
  void add_context(const Options& options, const NamedImages& images, Frame& frame);
  /// Gives a frame that has no alignment the next one of `align.from`.
  void add_saved_alignment(const Options& options, const NamedImages& images, Frame& frame);
  /// Whether the frame follows another channel's, which must be collected before it can `begin`.
  bool awaits_leader(const Options& options, const Frame& frame) const;
  /// Gives the submission its memory, and marks it if it has to start matching again.
  void begin(Submission& submission);
  /// Adds the other frame's keypoints to the pairs that the back end found, and names the tracks.
  void complete(const Snapshot& settings, Result& result);

  // After a frame that failed, the next has nothing to be matched with. Motion bridges the gap.
  void on_gap() { must_restart_ = true; }
  void on_failed_collect() { previous_keypoints_.clear(); }

  /// Whether the next result will refer to the last one, which must then not be dropped.
  bool builds_on_last_result() const { return !previous_keypoints_.empty(); }

 private:
  /// It has a position, a plane and a time.
  using Moment = std::array<int, 3>;

  struct Named {
    std::int64_t place = -1;  ///< It is -1 once the track has ended.
    Track track{};
  };

  struct LiveSurvey {
    Options options;
    sequence::FrameSurvey survey;
    std::int64_t frames = 0;
    std::shared_ptr<const Surveyed> surveyed{};
  };

  std::vector<Frame> earlier_frames(const Options& options, const Frame& frame);
  std::shared_ptr<const Surveyed> survey(const Options& options, const NamedImages& images,
                                         const Frame& frame);
  void begin_alignment(Submission& submission);
  TrackRequests with_places(const Frame& frame);
  void complete_matches(const Snapshot& settings, Result& result);
  void name_tracks(Result& result);

  bool must_restart_ = false;
  std::pair<AlignOptions, Region> aligned_by_;
  // By `StackPlace::sequence`, since a stack interleaves one for each channel and plane.
  std::map<int, std::shared_ptr<SequenceMemory>> match_memories_;
  std::map<int, std::shared_ptr<AlignMemory>> align_memories_;
  std::map<int, std::shared_ptr<TrackMemory>> track_memories_;
  std::map<int, std::vector<cv::KeyPoint>> previous_keypoints_;
  std::map<int, std::vector<Named>> tracks_by_slot_;
  std::map<int, std::vector<Frame>> earlier_frames_;
  std::optional<LiveSurvey> live_;
  std::optional<sequence::SavedTransforms> saved_;
  std::int64_t next_saved_ = 0;
  std::int64_t next_track_id_ = 0;
  /// Of the leading channel; empty while that frame is in flight.
  std::map<Moment, std::optional<Alignment>> leads_;
};

}  // namespace fourcorner
