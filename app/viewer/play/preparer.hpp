#pragma once

#include <deque>
#include <functional>

#include "for_app/frames.hpp"
#include "viewer/play/playlist.hpp"

namespace fourcorner::app::viewer {

/// Images that go into the pipeline in place of those frames' own.
using StandIns = std::map<Position, cv::Mat>;

/// How an export would steady the frames of one file.
struct CameraPath {
  int file;
  FrameSpan span;
  std::shared_ptr<const sequence::AlignmentSurvey> survey;
};

/// What decides how frames are prepared. A part is replaced whole, and never changed.
struct Preparation {
  std::shared_ptr<const Options> options;
  std::shared_ptr<const StandIns> stand_ins = std::make_shared<StandIns>();
  std::shared_ptr<const CameraPath> path;
};

/// Gives a stored frame what it needs of the other frames, so that it shows as an export would
/// save it. One thread uses it.
class Preparer {
 public:
  /// `is_cancelled` is asked between the pages of a long alignment.
  Preparer(Playlist& playlist, std::function<bool()> is_cancelled)
      : playlist_(playlist), is_cancelled_(std::move(is_cancelled)) {}

  /// It must come before the rest, and drops what it makes stale.
  void follow(const Preparation& preparation);
  /// Has videos read as the options want them shown. Returns whether that is a change.
  bool renew_planes();

  /// Returns the frames that must go through the pipeline unseen before the one at `place`.
  std::vector<Position> lead_in(const Place& place, bool restarts) const;
  std::optional<Frame> read(Position position, ImageAllocator& allocator);
  /// Sets the frame's alignment and context, and may replace its image. Returns why it could not
  /// be aligned, or "".
  std::string prepare(Position position, Frame& frame, ImageAllocator& allocator);

 private:
  bool has_path(Position position) const { return now_.path && now_.path->file == position.file; }
  /// Gives the frame a saved alignment, or its volume's, and shifts its plane along Z.
  std::string align_whole(const Place& place, const Frame& own, Frame& frame,
                          ImageAllocator& allocator);
  /// Returns the window and the survey that the filters ask for.
  std::shared_ptr<const FrameContext> context_of(const Place& place, ImageAllocator& allocator);

  Playlist& playlist_;
  std::function<bool()> is_cancelled_;
  Preparation now_;
  std::optional<sequence::ContextReader> context_;
  std::optional<sequence::RecordingAligner> aligner_;
  /// Each is reset to have that reader made anew.
  std::shared_ptr<const Recording> context_recording_;
  std::shared_ptr<const Recording> aligned_recording_;
  /// A video's frames that a window has already read. Going back for them would take a seek.
  std::deque<std::pair<Position, Frame>> read_ahead_;
};

}  // namespace fourcorner::app::viewer
