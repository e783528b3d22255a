#include "io/video/frame_stamps.hpp"

#include <algorithm>

namespace fourcorner::io {

FrameStamps::FrameStamps(const std::filesystem::path& path, int stream, std::int64_t first)
    : demuxer_(ffmpeg::open_demuxer(path)), stream_(stream), first_(first) {
  const AVCodecParameters& video = *demuxer_->streams[stream]->codecpar;
  // Such a packet may hold a frame or one field, which only decoding tells.
  if (video.codec_id == AV_CODEC_ID_H264 && video.field_order > AV_FIELD_PROGRESSIVE)
    demuxer_.reset();
}

bool FrameStamps::is_shown(const AVPacket& packet) const {
  constexpr int vp8_shows_frame = 0x10;
  const bool is_vp8 = demuxer_->streams[stream_]->codecpar->codec_id == AV_CODEC_ID_VP8;
  return packet.pts >= first_ && (packet.flags & AV_PKT_FLAG_DISCARD) == 0 &&
         !(is_vp8 && (packet.data[0] & vp8_shows_frame) == 0);
}

std::optional<std::int64_t> FrameStamps::of(std::int64_t index) {
  // Packets come in decoding order, which no codec lets run further ahead than this.
  constexpr int max_reordering = 32;
  const ffmpeg::Packet packet(ffmpeg::allocated(av_packet_alloc()));
  while (demuxer_ && !ended_ && std::ssize(stamps_) <= index + max_reordering) {
    av_packet_unref(packet.get());
    ended_ = av_read_frame(demuxer_.get(), packet.get()) < 0;
    if (ended_ || packet->stream_index != stream_ || packet->size == 0) continue;
    if (packet->pts == AV_NOPTS_VALUE) {
      demuxer_.reset();
      stamps_.clear();
    } else if (is_shown(*packet)) {
      stamps_.insert(std::upper_bound(stamps_.begin(), stamps_.end(), packet->pts), packet->pts);
    }
  }
  return index < std::ssize(stamps_) ? std::optional(stamps_[index]) : std::nullopt;
}

}  // namespace fourcorner::io
