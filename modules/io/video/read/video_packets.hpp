#pragma once

#include <algorithm>
#include <utility>

#include "io/video/read/damage.hpp"
#include "io/video/read/nal_units.hpp"
#include "io/video/read/sources.hpp"
#include "io/video/timeline.hpp"

namespace fourcorner::io {

inline constexpr const char* incomplete_packet = "a packet is incomplete";

/// The demuxers of these formats skip damage, and go on at the next place that they recognise.
inline bool resyncs_silently(const ffmpeg::Demuxer& demuxer) {
  return demuxer.is_format("matroska,webm") || demuxer.is_format("flv");
}

/// Decodes a key frame on one thread, since with more the decoder does not always report flaws.
inline bool has_flaws(const AVStream& video, const AVPacket& key_frame) {
  const ffmpeg::Codec decoder =
      ffmpeg::open_decoder(video, [](AVCodecContext& alone) { alone.thread_count = 1; });
  const ffmpeg::Buffer picture(ffmpeg::allocated(av_frame_alloc()));
  avcodec_send_packet(decoder.get(), &key_frame);
  avcodec_send_packet(decoder.get(), nullptr);
  return avcodec_receive_frame(decoder.get(), picture.get()) >= 0 &&
         picture->decode_error_flags != 0;
}

/// Looks for a run of zeros within a slice of H.264 or HEVC, as a lost sector or an unfinished
/// download leaves. The standards forbid that, yet decoders often paint over it without a word.
inline bool has_hole(const AVCodecParameters& video, const AVPacket& packet) {
  const std::vector<NalUnit> units = nal_units_of(video, packet);
  // Zeros at a unit's end are padding. Other units than slices may come from careless encoders.
  return std::any_of(units.begin(), units.end(), [](const NalUnit& unit) {
    constexpr char zeros[16] = {};
    constexpr std::size_t none = std::string_view::npos;
    const std::size_t hole = unit.bytes.find(zeros, 0, sizeof zeros);
    return hole != none && unit.kind <= NalUnit::Kind::other_slice &&
           unit.bytes.find_first_not_of('\0', hole) != none;
  });
}

/// A demuxer's video packets, on one timeline, and checked for what decoders do not notice.
class VideoPackets {
 public:
  VideoPackets(ffmpeg::Demuxer& demuxer, DamageLog& damage) : demuxer_(demuxer), damage_(damage) {
    if (!Timeline::may_leap(demuxer) && !resyncs_silently(demuxer)) demuxer.keep_only(video_.index);
  }

  /// Returns the next packet, which lasts until the next call, or null at the end. An incomplete
  /// packet counts as damage unless `tolerates_loss` is set, as it is before the first frame.
  const AVPacket* next(bool tolerates_loss) {
    // An empty packet, a dropped frame in AVI, would tell the decoder that the stream has ended.
    const std::int64_t shown_before = timeline_.last_shown();
    do {
      if (!read()) return nullptr;
      timeline_.mend(*packet_);
      if (resyncs_silently(demuxer_)) count_bytes(shown_before);
    } while (packet_->stream_index != video_.index || packet_->size == 0);
    if (demuxer_.is_format("hls") && timeline_.last_gap() > 0.9 &&
        (packet_->flags & AV_PKT_FLAG_KEY) != 0)
      damage_.report("a segment is missing");
    if (landed_at_ < 0) landed_at_ = packet_->pos;
    if (!first_stamp_ && (packet_->flags & AV_PKT_FLAG_DISCARD) == 0) first_stamp_ = packet_->pts;
    judge_completeness(tolerates_loss);
    if (has_hole(*video_.codecpar, *packet_))
      damage_.report("part of a picture is overwritten with zeros");
    return packet_.get();
  }

  /// Goes to a key frame that is shown at `stamp` or before.
  bool seek(std::int64_t stamp) {
    timeline_.rewind();
    landed_at_ = expected_at_ = -1;
    packets_to_clear_doubt_ = 0;
    return av_seek_frame(demuxer_.get(), video_.index, stamp, AVSEEK_FLAG_BACKWARD) >= 0;
  }

  /// Seeks so that the cut's packet comes next.
  bool go_to(const Cut& cut) {
    // Some containers land after the time that they are asked for.
    for (const int seconds : {0, 1, 4, 16}) {
      if (!seek(cut.stamp - av_rescale_q(seconds, {1, 1}, video_.time_base))) continue;
      while (demuxer_.read(*packet_) >= 0) {
        if (packet_->stream_index != video_.index) continue;
        holds_packet_ =
            packet_->pts == cut.stamp && packet_->pos == cut.position && packet_->size == cut.bytes;
        if (holds_packet_) return true;
        if (packet_->pts > cut.stamp) break;
      }
    }
    return false;
  }

  /// Returns whether time is missing at what looks like a join, which may be a loss instead.
  bool has_gap_at_join() const { return has_gap_at_join_; }
  bool has_ended_cleanly() const { return status_ == AVERROR_EOF; }
  const Timeline& timeline() const { return timeline_; }
  /// Returns the stamp of the first packet that was meant to be shown.
  std::optional<std::int64_t> first_stamp() const { return first_stamp_; }
  /// Returns the file position of the first packet since the last seek.
  std::int64_t landed_at() const { return landed_at_; }

 private:
  bool read() {
    if (std::exchange(holds_packet_, false)) return true;
    // A file's demuxer may recover from an error, but a broken connection stays broken.
    for (int tries = demuxer_.is_file() ? 100 : 1; tries > 0; --tries) {
      status_ = demuxer_.read(*packet_);
      if (status_ >= 0) return true;
      if (demuxer_.is_live()) return false;
      if (status_ == AVERROR_EOF) {
        if (std::exchange(packets_to_clear_doubt_, 0) > 0) damage_.report(incomplete_packet);
        if (const std::string cut = demuxer_.shortfall(timeline_.restarts() > 0); !cut.empty())
          damage_.report(cut);
        return false;
      }
      damage_.report(ffmpeg::error_text(status_));
    }
    return false;
  }

  /// Frames are lost where the time skips ahead, and bytes were passed over that no packet holds.
  void count_bytes(std::int64_t shown_before) {
    constexpr int framing = 32;
    constexpr int other_elements = 2048;
    if (packet_->stream_index == video_.index && packet_->pos >= 0) {
      const bool skips =
          packet_->pts != AV_NOPTS_VALUE && packet_->pts - packet_->duration * 3 / 2 > shown_before;
      if (skips && expected_at_ >= 0 && packet_->pos > expected_at_ + other_elements)
        damage_.report(fmt::format("{} bytes cannot be read", packet_->pos - expected_at_));
      expected_at_ = packet_->pos;
    }
    if (expected_at_ < 0) return;
    expected_at_ += packet_->size + framing;
    for (const AVPacketSideData& side : std::span(packet_->side_data, packet_->side_data_elems))
      expected_at_ += static_cast<std::int64_t>(side.size);
  }

  /// Where transport streams were joined, their counters jump as if something were lost. That shows
  /// up to two packets before the next part's key frame, as does a loss within a key frame.
  void judge_completeness(bool tolerates_loss) {
    if ((packet_->flags & AV_PKT_FLAG_CORRUPT) != 0 && !tolerates_loss) {
      if (!Timeline::may_leap(demuxer_)) return damage_.report(incomplete_packet);
      if (packets_to_clear_doubt_ == 0) packets_to_clear_doubt_ = 3;
    }
    if ((packet_->flags & AV_PKT_FLAG_KEY) != 0 && packets_to_clear_doubt_ % 3 != 0) {
      packets_to_clear_doubt_ = 0;
      if (has_flaws(video_, *packet_)) return damage_.report(incomplete_packet);
      has_gap_at_join_ = has_gap_at_join_ || timeline_.last_gap() > 0.25;
    }
    if (packets_to_clear_doubt_ == 0) return;
    if (--packets_to_clear_doubt_ == 0) damage_.report(incomplete_packet);
  }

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
