#pragma once

#include <optional>
#include <vector>

#include "io/video/timeline.hpp"

namespace fourcorner::io {

/// Returns whether the packet becomes a frame, in a video whose frame 0 has the stamp `first`.
bool is_shown(const AVPacket& packet, const AVStream& video, std::int64_t first);

/// Finds the time stamp of a frame by its number. The frame rate cannot give it, since rates vary.
/// It reads the packets, without decoding them, as far as it is asked.
class FrameStamps {
 public:
  /// `first` is the stamp of frame 0.
  FrameStamps(const std::string& path, std::int64_t first);

  /// Returns nothing if the file ends before that frame, or if its packets do not tell.
  std::optional<std::int64_t> of(std::int64_t index);
  /// Returns whether all the stamps are known, and that frame is not among them.
  bool ends_before(std::int64_t index) const { return ended_ && index >= std::ssize(stamps_); }
  /// The frames that `of` has given lie before this byte. Stamps beyond it may repeat theirs.
  std::int64_t position() const { return position_; }

 private:
  ffmpeg::Demuxer demuxer_;
  const AVStream& video_ = demuxer_.video();
  Timeline timeline_{demuxer_, video_};
  std::int64_t first_;
  std::vector<std::int64_t> stamps_;
  std::int64_t position_ = 0;
  bool packets_tell_ = true;
  bool ended_ = false;
};

}  // namespace fourcorner::io
