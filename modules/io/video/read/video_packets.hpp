#pragma once

#include "io/video/read/damage.hpp"
#include "io/video/split/cuts.hpp"
#include "io/video/timeline.hpp"

namespace fourcorner::io {

/// A demuxer's video packets, on one timeline, and checked for what decoders do not notice.
class VideoPackets {
 public:
  VideoPackets(ffmpeg::Demuxer& demuxer, DamageLog& damage);

  /// Returns the next packet, which lasts until the next call, or null at the end. An incomplete
  /// packet counts as damage unless `tolerates_loss` is set, as it is before the first frame.
  const AVPacket* next(bool tolerates_loss);
  /// Goes to a key frame that is shown at `stamp` or before.
  bool seek(std::int64_t stamp);
  /// Seeks so that the cut's packet comes next.
  bool go_to(const Cut& cut);

  /// Returns whether time is missing at what looks like a join, which may be a loss instead.
  bool has_gap_at_join() const { return has_gap_at_join_; }
  bool has_ended_cleanly() const { return status_ == AVERROR_EOF; }
  const Timeline& timeline() const { return timeline_; }
  /// Returns the stamp of the first packet that was meant to be shown.
  std::optional<std::int64_t> first_stamp() const { return first_stamp_; }
  /// Returns the file position of the first packet since the last seek.
  std::int64_t landed_at() const { return landed_at_; }

 private:
  bool read();
  void count_bytes(std::int64_t shown_before);
  void judge_completeness(bool tolerates_loss);

  ffmpeg::Demuxer& demuxer_;
  DamageLog& damage_;
  const AVStream& video_ = demuxer_.video();
  Timeline timeline_{demuxer_, video_};
  ffmpeg::Packet packet_{ffmpeg::allocated(av_packet_alloc())};
  std::optional<std::int64_t> first_stamp_;
  std::int64_t landed_at_ = -1;
  std::int64_t expected_at_ = -1;
  bool has_gap_at_join_ = false;
  bool holds_packet_ = false;
  int status_ = 0;
  int packets_to_clear_doubt_ = 0;
};

}  // namespace fourcorner::io
