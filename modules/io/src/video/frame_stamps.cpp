#include "video/frame_stamps.hpp"

#include <algorithm>

namespace fourcorner::io {

FrameStamps::FrameStamps(const std::filesystem::path& path, int stream, std::int64_t first)
    : demuxer_(ffmpeg::open_demuxer(path)), stream_(stream), first_(first) {}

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
    } else if (packet->pts >= first_ && (packet->flags & AV_PKT_FLAG_DISCARD) == 0) {
      stamps_.insert(std::upper_bound(stamps_.begin(), stamps_.end(), packet->pts), packet->pts);
    }
  }
  return index < std::ssize(stamps_) ? std::optional(stamps_[index]) : std::nullopt;
}

}  // namespace fourcorner::io
