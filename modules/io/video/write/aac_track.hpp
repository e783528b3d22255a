#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/video/write/tracks.hpp"

namespace fourcorner::io {

/// Converts sound to AAC, in which gaps become silence, so that it stays in step in any player.
class AacTrack final : public Track {
 public:
  AacTrack(const AVStream& from, Muxer& muxer, Warnings& warnings)
      : muxer_(muxer),
        warnings_(warnings),
        decoder_(ffmpeg::open_decoder(from)),
        rate_(from.codecpar->sample_rate == 44100 ? 44100 : 48000),
        pending_(from.codecpar->ch_layout.nb_channels) {
    const int each = is_split() ? 2 : channels();
    for (int first = 0; first < channels(); first += each)
      parts_.push_back(open_part(from, first, std::min(each, channels() - first)));
    if (is_split()) {
      warnings.add(
          codes::converted,
          fmt::format("the sound's {} channels are written as {} tracks, since AAC has up to {}",
                      channels(), parts_.size(), max_channels));
    }
  }

  void add(AVPacket& packet) override { decode(&packet); }

  void finish() override {
    decode(nullptr);
    drain_resampler();
    encode_pending(1);
    for (const Part& part : parts_) encode(part, nullptr);
  }

 private:
  static constexpr int max_channels = 8;

  /// Some of the channels, as a stream of their own.
  struct Part {
    int first_channel;
    ffmpeg::Codec encoder;
    AVStream* stream;
  };

  int channels() const { return static_cast<int>(pending_.size()); }
  bool is_split() const { return channels() > max_channels; }
  int pending_samples() const { return static_cast<int>(pending_.front().size()); }

  Part open_part(const AVStream& from, int first_channel, int count) {
    const AVCodec* codec = avcodec_find_encoder(AV_CODEC_ID_AAC);
    if (codec == nullptr) muxer_.file().fail("this FFmpeg has no AAC encoder");
    Part part{first_channel, ffmpeg::quiet_codec(*codec), &add_stream_like(from, muxer_)};
    if (first_channel > 0) part.stream->disposition &= ~AV_DISPOSITION_DEFAULT;
    AVCodecContext& encoder = *part.encoder;
    av_channel_layout_default(&encoder.ch_layout, count);
    // AAC has these layouts too, and their channels differ from those of the default ones.
    for (const std::uint64_t mask :
         {AV_CH_LAYOUT_SURROUND, AV_CH_LAYOUT_QUAD, AV_CH_LAYOUT_2_2, AV_CH_LAYOUT_4POINT1,
          AV_CH_LAYOUT_6POINT0, AV_CH_LAYOUT_7POINT0}) {
      const AVChannelLayout& stated = from.codecpar->ch_layout;
      if (stated.order == AV_CHANNEL_ORDER_NATIVE && stated.u.mask == mask)
        encoder.ch_layout = stated;
    }
    encoder.sample_rate = rate_;
    encoder.sample_fmt = AV_SAMPLE_FMT_FLTP;
    encoder.time_base = {1, rate_};
    encoder.bit_rate = std::int64_t{96000} * count;
    encoder.flags |= AV_CODEC_FLAG_GLOBAL_HEADER | AV_CODEC_FLAG_BITEXACT;
    muxer_.check(avcodec_open2(&encoder, codec, nullptr));
    muxer_.check(avcodec_parameters_from_context(part.stream->codecpar, &encoder));
    return part;
  }

  void decode(const AVPacket* packet) {
    // A click in the sound is no reason to lose the video. A cut may leave half of the first
    // packet.
    if (avcodec_send_packet(decoder_.get(), packet) < 0 && resampler_)
      warnings_.add(codes::damaged, "part of the sound cannot be decoded, and is silent");
    const ffmpeg::Buffer samples(ffmpeg::allocated(av_frame_alloc()));
    while (avcodec_receive_frame(decoder_.get(), samples.get()) >= 0) {
      follow_format(*samples);
      const std::int64_t early = keep_in_step(*samples);
      resample(const_cast<const std::uint8_t**>(samples->extended_data), samples->nb_samples,
               early);
      encode_pending(frame_size());
    }
  }

  /// Broadcasts switch between stereo and surround.
  void follow_format(AVFrame& samples) {
    const auto format =
        std::tuple(samples.ch_layout.nb_channels, samples.format, samples.sample_rate);
    if (resampler_ && format == format_) return;
    format_ = format;
    drain_resampler();
    if (samples.ch_layout.nb_channels > channels())
      warnings_.add(codes::converted,
                    "where the sound gains channels, they are mixed down to those at its start");
    AVChannelLayout wanted = parts_.front().encoder->ch_layout;
    AVChannelLayout given = samples.ch_layout;
    // Channels pass through in their order while their number stays the same.
    if (is_split()) av_channel_layout_default(&wanted, channels());
    if (given.nb_channels == channels()) given = wanted;
    SwrContext* resampler = nullptr;
    muxer_.check(swr_alloc_set_opts2(&resampler, &wanted, AV_SAMPLE_FMT_FLTP, rate_, &given,
                                     static_cast<AVSampleFormat>(samples.format),
                                     samples.sample_rate, ffmpeg::below_any_log_level, nullptr));
    resampler_.reset(resampler);
    muxer_.check(swr_init(resampler));
  }

  /// Fills a gap before these samples with silence. Returns by how many they come too early.
  std::int64_t keep_in_step(const AVFrame& samples) {
    if (samples.pts == AV_NOPTS_VALUE) return 0;
    const std::int64_t reached = next_sample_ + pending_samples();
    std::int64_t gap = av_rescale_q(samples.pts, decoder_->pkt_timebase, {1, rate_}) - reached -
                       swr_get_delay(resampler_.get(), rate_);
    const double seconds = static_cast<double>(gap) / rate_;
    // A gap of hours is a broken stamp.
    if ((reached > 0 && std::abs(seconds) < sound_slack_seconds) || seconds > 3 * 3600) return 0;
    for (; gap > 0; gap -= std::min<std::int64_t>(gap, frame_size())) {
      for (std::vector<float>& channel : pending_)
        channel.resize(channel.size() + std::min<std::int64_t>(gap, frame_size()));
      encode_pending(frame_size());
    }
    return -gap;
  }

  void drain_resampler() {
    if (resampler_) resample(nullptr, 0, 0);
  }

  void resample(const std::uint8_t** planes, int count, std::int64_t skipped) {
    const int start = pending_samples();
    const int room = swr_get_out_samples(resampler_.get(), count);
    muxer_.check(room);
    std::vector<std::uint8_t*> ends;
    for (std::vector<float>& channel : pending_) {
      channel.resize(start + room);
      ends.push_back(reinterpret_cast<std::uint8_t*>(channel.data() + start));
    }
    const int made = swr_convert(resampler_.get(), ends.data(), room, planes, count);
    muxer_.check(made);
    for (std::vector<float>& channel : pending_) {
      channel.resize(start + made);
      channel.erase(channel.begin() + start,
                    channel.begin() + start + std::min<std::int64_t>(skipped, made));
    }
  }

  int frame_size() const { return parts_.front().encoder->frame_size; }

  void encode_pending(int at_least) {
    while (pending_samples() >= at_least) {
      const int count = std::min(pending_samples(), frame_size());
      for (const Part& part : parts_) {
        const ffmpeg::Buffer samples(ffmpeg::allocated(av_frame_alloc()));
        samples->format = AV_SAMPLE_FMT_FLTP;
        samples->nb_samples = count;
        samples->pts = next_sample_;
        muxer_.check(av_channel_layout_copy(&samples->ch_layout, &part.encoder->ch_layout));
        muxer_.check(av_frame_get_buffer(samples.get(), 0));
        for (int i = 0; i < samples->ch_layout.nb_channels; ++i) {
          std::vector<float>& channel = pending_[part.first_channel + i];
          std::copy_n(channel.begin(), count, reinterpret_cast<float*>(samples->data[i]));
          channel.erase(channel.begin(), channel.begin() + count);
        }
        encode(part, samples.get());
      }
      next_sample_ += count;
    }
  }

  void encode(const Part& part, const AVFrame* samples) {
    ffmpeg::encode(*part.encoder, samples, muxer_.file(), [&](AVPacket& packet) {
      muxer_.write(packet, {1, rate_}, *part.stream);
    });
  }

  Muxer& muxer_;
  Warnings& warnings_;
  ffmpeg::Codec decoder_;
  int rate_;
  std::unique_ptr<SwrContext, ffmpeg::FreeByAddress<swr_free>> resampler_;
  std::tuple<int, int, int> format_;
  std::vector<std::vector<float>> pending_;  ///< Each channel starts at `next_sample_`.
  std::int64_t next_sample_ = 0;
  std::vector<Part> parts_;
};

}  // namespace fourcorner::io
