#pragma once

#include <cmath>
#include <optional>

#include "io/video/read/demuxer.hpp"

namespace fourcorner::io {

/// Returns whether the packet becomes a frame, in a video whose frame 0 has the stamp `first`.
inline bool is_shown(const AVPacket& packet, const AVStream& video, std::int64_t first) {
  constexpr int vp8_shows_frame = 0x10;
  const bool is_vp8 = video.codecpar->codec_id == AV_CODEC_ID_VP8;
  return packet.pts >= first && (packet.flags & AV_PKT_FLAG_DISCARD) == 0 &&
         (!is_vp8 || (packet.data[0] & vp8_shows_frame) != 0);
}

/// Makes a video's time stamps run on where they start again, as they do where recordings were
/// joined. Every reader of a file shows it all the packets, and so gets the same times.
class Timeline {
 public:
  Timeline(const ffmpeg::Demuxer& demuxer, const AVStream& video);

  /// Returns whether the container lets stamps leap forward too. Players close such a gap.
  static bool may_leap(const ffmpeg::Demuxer& demuxer) {
    return (demuxer->iformat->flags & AVFMT_TS_DISCONT) != 0;
  }
  static constexpr double leap_seconds = 10;

  /// Moves the stamps of the video's packets, and only looks at the others.
  void mend(AVPacket& packet);
  /// Returns the seconds between the last video packet and the end of the one before it.
  double last_gap() const { return last_gap_; }
  /// Returns how often the stamps have started again.
  int restarts() const { return restarts_; }
  /// Returns the latest time at which any packet so far is shown.
  std::int64_t last_shown() const { return last_shown_; }
  bool has_leapt() const { return has_leapt_; }
  /// Returns the offset that is now added to the stamps.
  std::int64_t offset_us() const { return av_rescale_q(offset_, time_base_, ffmpeg::microseconds); }
  /// Forgets all restarts, as a seek to before the first one requires.
  void rewind();

 private:
  void follow_sound(const AVPacket& packet);

  const ffmpeg::Demuxer& demuxer_;
  int video_index_;
  AVRational time_base_;
  bool may_leap_;
  std::int64_t usual_duration_ = 1;
  std::optional<std::int64_t> last_decoded_;
  std::int64_t last_shown_ = INT64_MIN;
  std::int64_t end_ = INT64_MIN;
  std::int64_t offset_ = 0;
  double sound_start_ = 0;  ///< The latest unbroken sound began at this time, in seconds.
  double sound_end_ = -INFINITY;
  double last_gap_ = 0;
  int restarts_ = 0;
  bool has_leapt_ = false;
};

}  // namespace fourcorner::io
