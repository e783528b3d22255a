#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "io/video/timeline.hpp"

namespace fourcorner::io {

/// Finds the time stamp of a frame by its number. The frame rate cannot give it, since rates vary.
/// It reads the packets, without decoding them, as far as it is asked.
class FrameStamps {
 public:
  /// `first` is the stamp of frame 0.
  FrameStamps(const std::string& path, std::int64_t first) : demuxer_(path), first_(first) {
    const AVCodecParameters& video = *video_.codecpar;
    // Such a packet may hold a frame or one field, which only decoding tells.
    if (video.codec_id == AV_CODEC_ID_H264 && video.field_order > AV_FIELD_PROGRESSIVE)
      packets_tell_ = false;
  }

  /// Returns nothing if the file ends before that frame, or if its packets do not tell.
  std::optional<std::int64_t> of(std::int64_t index) {
    // Packets come in decoding order, which no codec lets run further ahead than this.
    constexpr int max_reordering = 32;
    const ffmpeg::Packet packet(ffmpeg::allocated(av_packet_alloc()));
    while (packets_tell_ && !ended_ && std::ssize(stamps_) <= index + max_reordering) {
      ended_ = demuxer_.read(*packet) < 0;
      if (!ended_) timeline_.mend(*packet);
      if (ended_ || packet->stream_index != video_.index || packet->size == 0) continue;
      position_ = std::max(position_, packet->pos);
      if (packet->pts == AV_NOPTS_VALUE || timeline_.restarts() > 0) {
        packets_tell_ = false;
        stamps_.clear();
      } else if (is_shown(*packet, video_, first_)) {
        stamps_.insert(std::upper_bound(stamps_.begin(), stamps_.end(), packet->pts), packet->pts);
      }
    }
    return index < std::ssize(stamps_) ? std::optional(stamps_[index]) : std::nullopt;
  }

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
