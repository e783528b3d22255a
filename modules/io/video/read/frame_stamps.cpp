#include "io/video/read/frame_stamps.hpp"

#include <algorithm>

namespace fourcorner::io {

FrameStamps::FrameStamps(const std::string& path, std::int64_t first)
    : demuxer_(path), first_(first) {
  const AVCodecParameters& video = *video_.codecpar;
  // Such a packet may hold a frame or one field, which only decoding tells.
  if (video.codec_id == AV_CODEC_ID_H264 && video.field_order > AV_FIELD_PROGRESSIVE)
    packets_tell_ = false;
}

bool is_shown(const AVPacket& packet, const AVStream& video, std::int64_t first) {
  constexpr int vp8_shows_frame = 0x10;
  const bool is_vp8 = video.codecpar->codec_id == AV_CODEC_ID_VP8;
  return packet.pts >= first && (packet.flags & AV_PKT_FLAG_DISCARD) == 0 &&
         (!is_vp8 || (packet.data[0] & vp8_shows_frame) != 0);
}

std::optional<std::int64_t> FrameStamps::of(std::int64_t index) {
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

}  // namespace fourcorner::io
