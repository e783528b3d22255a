#include "io/video/soundtrack.hpp"

#include <algorithm>

namespace fourcorner::io {
namespace {

constexpr AVRational microseconds{1, AV_TIME_BASE};

}  // namespace

Soundtrack::Soundtrack(const std::filesystem::path& video, AVFormatContext& muxer,
                       const AtomicFile& file)
    : demuxer_(ffmpeg::open_demuxer(video)), muxer_(muxer), file_(file) {
  const int pictures = av_find_best_stream(demuxer_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  for (int index = 0; index < static_cast<int>(demuxer_->nb_streams); ++index) {
    AVStream& from = *demuxer_->streams[index];
    if (index == pictures && from.start_time != AV_NOPTS_VALUE)
      start_ = av_rescale_q(from.start_time, from.time_base, microseconds);
    // Broadcast recordings list streams that never send anything, and so have no rate.
    if (from.codecpar->codec_type != AVMEDIA_TYPE_AUDIO || from.codecpar->sample_rate == 0) {
      from.discard = AVDISCARD_ALL;
      continue;
    }
    Track& track = tracks_[index];
    track.stream = ffmpeg::allocated(avformat_new_stream(&muxer, nullptr));
    if (can_copy(from.codecpar->codec_id)) {
      check(avcodec_parameters_copy(track.stream->codecpar, from.codecpar));
      track.stream->codecpar->codec_tag = 0;
    } else {
      open_transcoder(from, track);
    }
  }
}

void Soundtrack::write_until(double seconds) {
  const ffmpeg::Packet packet(ffmpeg::allocated(av_packet_alloc()));
  while (!tracks_.empty() && position_ < seconds) {
    av_packet_unref(packet.get());
    const int status = av_read_frame(demuxer_.get(), packet.get());
    if (status == AVERROR_EOF) return;
    check(status);
    const auto track = tracks_.find(packet->stream_index);
    if (track == tracks_.end() || packet->size == 0) continue;
    const AVRational time_base = demuxer_->streams[packet->stream_index]->time_base;
    if (packet->pts != AV_NOPTS_VALUE) {
      packet->pts -= av_rescale_q(start_, microseconds, time_base);
      position_ = static_cast<double>(packet->pts + packet->duration) * av_q2d(time_base);
    }
    track->second.decoder ? transcode(packet.get(), track->second)
                          : write(*packet, time_base, track->second);
  }
}

void Soundtrack::finish() {
  for (auto& [index, track] : tracks_) {
    if (!track.decoder) continue;
    transcode(nullptr, track);
    encode_buffered(track, 1);
    encode(nullptr, track);
  }
}

bool Soundtrack::can_copy(AVCodecID codec) const {
  if (std::string_view(muxer_.oformat->name) != "mp4")
    return avformat_query_codec(muxer_.oformat, codec, FF_COMPLIANCE_NORMAL) == 1;
  return codec == AV_CODEC_ID_AAC || codec == AV_CODEC_ID_MP3 || codec == AV_CODEC_ID_AC3;
}

void Soundtrack::open_transcoder(const AVStream& from, Track& track) const {
  const AVCodec* codec = avcodec_find_encoder(AV_CODEC_ID_AAC);
  if (codec == nullptr) file_.fail("this FFmpeg has no AAC encoder");
  track.decoder = ffmpeg::open_decoder(from);
  track.encoder = ffmpeg::quiet_codec(*codec);
  AVCodecContext& encoder = *track.encoder;
  av_channel_layout_default(&encoder.ch_layout, from.codecpar->ch_layout.nb_channels);
  encoder.sample_rate = from.codecpar->sample_rate == 44100 ? 44100 : 48000;
  encoder.sample_fmt = AV_SAMPLE_FMT_FLTP;
  encoder.time_base = {1, encoder.sample_rate};
  encoder.bit_rate = std::int64_t{96000} * encoder.ch_layout.nb_channels;
  encoder.flags |= AV_CODEC_FLAG_GLOBAL_HEADER | AV_CODEC_FLAG_BITEXACT;
  check(avcodec_open2(&encoder, codec, nullptr));
  check(avcodec_parameters_from_context(track.stream->codecpar, &encoder));
}

void Soundtrack::transcode(const AVPacket* packet, Track& track) {
  // A packet that cannot be decoded is a click in the sound, and no reason to lose the video.
  avcodec_send_packet(track.decoder.get(), packet);
  AVCodecContext& encoder = *track.encoder;
  const ffmpeg::Buffer samples(ffmpeg::allocated(av_frame_alloc()));
  while (avcodec_receive_frame(track.decoder.get(), samples.get()) >= 0) {
    if (!track.resampler) {
      SwrContext* resampler = nullptr;
      check(swr_alloc_set_opts2(&resampler, &encoder.ch_layout, encoder.sample_fmt,
                                encoder.sample_rate, &samples->ch_layout,
                                static_cast<AVSampleFormat>(samples->format), samples->sample_rate,
                                0, nullptr));
      track.resampler.reset(resampler);
      check(swr_init(resampler));
      track.next_sample =
          samples->pts == AV_NOPTS_VALUE
              ? 0
              : av_rescale_q(samples->pts, track.decoder->pkt_timebase, encoder.time_base);
      track.channels = samples->ch_layout.nb_channels;
    }
    if (samples->ch_layout.nb_channels != track.channels)
      file_.fail("the sound's number of channels changes");
    // With nowhere to write to, the resampler keeps the samples until a whole frame is asked for.
    check(swr_convert(track.resampler.get(), nullptr, 0,
                      const_cast<const std::uint8_t**>(samples->extended_data),
                      samples->nb_samples));
    encode_buffered(track, 2 * encoder.frame_size);
  }
}

void Soundtrack::encode_buffered(Track& track, int at_least) {
  AVCodecContext& encoder = *track.encoder;
  const bool is_end = at_least == 1;
  while (track.resampler && swr_get_delay(track.resampler.get(), encoder.sample_rate) >= at_least) {
    const ffmpeg::Buffer samples(ffmpeg::allocated(av_frame_alloc()));
    samples->format = encoder.sample_fmt;
    samples->nb_samples = encoder.frame_size;
    check(av_channel_layout_copy(&samples->ch_layout, &encoder.ch_layout));
    check(av_frame_get_buffer(samples.get(), 0));
    // No input at all would flush the resampler; an empty one only drains it.
    const std::uint8_t* nothing[AV_NUM_DATA_POINTERS * 8] = {};
    samples->nb_samples = swr_convert(track.resampler.get(), samples->extended_data,
                                      encoder.frame_size, is_end ? nullptr : nothing, 0);
    check(samples->nb_samples);
    if (samples->nb_samples == 0) return;
    samples->pts = track.next_sample;
    track.next_sample += samples->nb_samples;
    encode(samples.get(), track);
    if (samples->nb_samples < encoder.frame_size) return;
  }
}

void Soundtrack::encode(const AVFrame* samples, Track& track) {
  ffmpeg::encode(*track.encoder, samples, file_,
                 [&](AVPacket& packet) { write(packet, track.encoder->time_base, track); });
}

void Soundtrack::write(AVPacket& packet, AVRational time_base, Track& track) {
  av_packet_rescale_ts(&packet, time_base, track.stream->time_base);
  // Containers need times that rise. The missing one is the least of all integers.
  if (packet.pts == AV_NOPTS_VALUE && track.last_stamp == AV_NOPTS_VALUE) packet.pts = 0;
  track.last_stamp = packet.pts = packet.dts = std::max(packet.pts, track.last_stamp + 1);
  packet.stream_index = track.stream->index;
  packet.pos = -1;
  check(av_interleaved_write_frame(&muxer_, &packet));
}

}  // namespace fourcorner::io
