#pragma once

// A track carries one stream of sound or subtitles into a new file.

#include <algorithm>

#include "io/video/write/muxer.hpp"

namespace fourcorner::io {

class Track {
 public:
  virtual ~Track() = default;
  /// The packet's times count from the first frame, in the old stream's unit.
  virtual void add(AVPacket& packet) = 0;
  virtual void finish() {}
};

/// Adds a stream with the old one's language, title and role.
inline AVStream& add_stream_like(const AVStream& from, Muxer& muxer) {
  AVStream& stream = muxer.add_stream();
  stream.disposition = from.disposition;
  for (const char* key : {"language", "title", "filename", "mimetype"}) {
    if (const AVDictionaryEntry* tag = av_dict_get(from.metadata, key, nullptr, 0))
      av_dict_set(&stream.metadata, key, tag->value, 0);
  }
  return stream;
}

class CopiedTrack final : public Track {
 public:
  CopiedTrack(const AVStream& from, Muxer& muxer)
      : time_base_(from.time_base), muxer_(muxer), stream_(add_stream_like(from, muxer)) {
    muxer.check(avcodec_parameters_copy(stream_.codecpar, from.codecpar));
    stream_.codecpar->codec_tag = 0;
    if (from.codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE) stream_.time_base = {1, 1000};
  }

  void add(AVPacket& packet) override { muxer_.write(packet, time_base_, stream_); }

 private:
  AVRational time_base_;
  Muxer& muxer_;
  AVStream& stream_;
};

/// Converts text subtitles to the kind that the container takes.
class TextTrack final : public Track {
 public:
  TextTrack(const AVStream& from, Muxer& muxer, Warnings& warnings)
      : time_base_(from.time_base),
        muxer_(muxer),
        warnings_(warnings),
        decoder_(ffmpeg::open_decoder(from)),
        stream_(add_stream_like(from, muxer)) {
    const AVCodec* codec =
        avcodec_find_encoder(muxer.is_mp4() ? AV_CODEC_ID_MOV_TEXT : AV_CODEC_ID_SUBRIP);
    if (codec == nullptr) muxer.file().fail("this FFmpeg has no encoder for subtitles");
    encoder_ = ffmpeg::quiet_codec(*codec);
    encoder_->time_base = stream_.time_base = {1, 1000};
    const int header_bytes = decoder_->subtitle_header_size;
    encoder_->subtitle_header =
        static_cast<std::uint8_t*>(ffmpeg::allocated(av_mallocz(header_bytes + 1)));
    encoder_->subtitle_header_size = header_bytes;
    std::copy_n(decoder_->subtitle_header, header_bytes, encoder_->subtitle_header);
    muxer.check(avcodec_open2(encoder_.get(), codec, nullptr));
    muxer.check(avcodec_parameters_from_context(stream_.codecpar, encoder_.get()));
    if (from.codecpar->codec_id == AV_CODEC_ID_ASS)
      warnings.left_behind("the subtitles' styles; `output.video: lossless` keeps them");
  }

  void add(AVPacket& packet) override {
    AVSubtitle subtitle{};
    const std::unique_ptr<AVSubtitle, decltype(&avsubtitle_free)> owner(&subtitle, avsubtitle_free);
    int has_text = 0;
    int status = avcodec_decode_subtitle2(decoder_.get(), &subtitle, &has_text, &packet);
    if (status >= 0 && (has_text == 0 || subtitle.num_rects == 0)) return;
    const ffmpeg::Packet text(ffmpeg::allocated(av_packet_alloc()));
    muxer_.check(av_new_packet(text.get(), 1 << 16));
    if (status >= 0)
      status = avcodec_encode_subtitle(encoder_.get(), text->data, text->size, &subtitle);
    if (status < 0) return warnings_.left_behind("subtitles that cannot be decoded");
    av_shrink_packet(text.get(), status);
    text->pts = packet.pts;
    text->duration = packet.duration;
    if (text->size == 0) return;
    if (muxer_.is_mp4() && held_->size > 0 && held_->pts + held_->duration > text->pts) {
      warnings_.add(codes::converted,
                    "subtitles that overlap are cut short; `output.video: lossless` keeps them");
      held_->duration = std::max<std::int64_t>(text->pts - held_->pts, 1);
    }
    finish();
    av_packet_move_ref(held_.get(), text.get());
  }

  void finish() override {
    if (held_->size > 0) muxer_.write(*held_, time_base_, stream_);
  }

 private:
  AVRational time_base_;
  Muxer& muxer_;
  Warnings& warnings_;
  ffmpeg::Codec decoder_;
  ffmpeg::Codec encoder_;
  ffmpeg::Packet held_{ffmpeg::allocated(av_packet_alloc())};  ///< It waits for the next subtitle.
  AVStream& stream_;
};

/// Sound may be this far from its stated time, since timing in files is often this rough.
inline constexpr double sound_slack_seconds = 0.03;

}  // namespace fourcorner::io
