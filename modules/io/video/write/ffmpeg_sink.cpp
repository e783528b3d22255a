#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <optional>

#include "core/input_file.hpp"
#include "io/file_tags.hpp"
#include "io/video/read/sources.hpp"
#include "io/video/write/encoder.hpp"
#include "io/video/write/side_streams.hpp"

namespace fourcorner::io {
namespace {

/// A part's file is a row of these, each followed by its bytes. The first holds the codec's header,
/// and the others the packets. A container would round their times, or move them.
struct Chunk {
  std::int64_t pts = 0;
  std::int64_t dts = 0;
  std::int64_t duration = 0;
  std::int32_t flags = 0;
  std::int32_t size = 0;
};

/// Returns everything that the parts of one stream must agree in.
std::string header_of(const AVCodecContext& encoder) {
  return fmt::format("{} {} {} {} {} {} ", av_get_pix_fmt_name(encoder.pix_fmt),
                     static_cast<int>(encoder.colorspace), static_cast<int>(encoder.color_range),
                     static_cast<int>(encoder.color_primaries), static_cast<int>(encoder.color_trc),
                     static_cast<int>(encoder.field_order)) +
         std::string(encoder.extradata, encoder.extradata + encoder.extradata_size);
}

/// Gives its frames to an encoder, and leaves the packets to the class that derives from it.
class EncodingSink : public PictureSink {
 public:
  EncodingSink(AtomicFile& file, VideoSettings settings)
      : file_(file), settings_(std::move(settings)) {}

  void write(const cv::Mat& image, FrameTime time, const ImageInfo& info) override {
    encoder_for(image, info).take(image, info);
    encode(time);
  }

  void write_from_device(const DeviceImage& image, DeviceEncoders& gpu, FrameTime time,
                         const ImageInfo& info) override {
    encoder_for({image.size, image.type, const_cast<void*>(image.data)}, info)
        .take(image, gpu, info);
    encode(time);
  }

 protected:
  virtual void start(const AVCodecContext& encoder, const ImageInfo& info) = 0;
  virtual void reach(double /*seconds*/) {}
  virtual void add(AVPacket& packet) = 0;

  VideoEncoder& encoder_for(const cv::Mat& first, const ImageInfo& info) {
    if (!encoder_) {
      encoder_ = std::make_unique<VideoEncoder>(file_, settings_, first, info, warnings_);
      start(encoder_->context(), info);
    }
    return *encoder_;
  }

  void drain() {
    if (encoder_) encoder_->finish([this](AVPacket& packet) { add(packet); });
  }

  AtomicFile& file_;
  VideoSettings settings_;
  std::unique_ptr<VideoEncoder> encoder_;

 private:
  void encode(FrameTime time) {
    reach(time.start);
    encoder_->encode(time, [this](AVPacket& packet) { add(packet); });
  }
};

class PartSink final : public EncodingSink {
 public:
  using EncodingSink::EncodingSink;
  void finish() override { drain(); }

 private:
  void start(const AVCodecContext& encoder, const ImageInfo& /*info*/) override {
    const std::string header = header_of(encoder);
    put({.size = static_cast<std::int32_t>(header.size())}, header.data());
  }

  void add(AVPacket& packet) override {
    put({packet.pts, packet.dts, packet.duration, packet.flags, packet.size},
        reinterpret_cast<const char*>(packet.data));
  }

  void put(const Chunk& chunk, const char* bytes) {
    file_.write({reinterpret_cast<const char*>(&chunk), sizeof chunk});
    file_.write({bytes, static_cast<std::size_t>(chunk.size)});
  }
};

/// Returns null at the end of the file.
ffmpeg::Packet read_chunk(const InputFile& part) {
  Chunk chunk;
  if (std::fread(&chunk, sizeof chunk, 1, part.get()) == 0 && std::feof(part.get()) != 0)
    return nullptr;
  ffmpeg::Packet packet(ffmpeg::allocated(av_packet_alloc()));
  if (std::ferror(part.get()) != 0 || av_new_packet(packet.get(), chunk.size) < 0 ||
      std::fread(packet->data, 1, chunk.size, part.get()) != static_cast<std::size_t>(chunk.size))
    throw InputError(cut_short);
  packet->pts = chunk.pts;
  packet->dts = chunk.dts;
  packet->duration = chunk.duration;
  packet->flags = chunk.flags;
  return packet;
}

class FileSink final : public EncodingSink {
 public:
  FileSink(AtomicFile& file, const VideoSettings& settings)
      : EncodingSink(file, settings), muxer_(file, settings_) {}

  void append(const std::filesystem::path& path, const cv::Mat& like,
              const ImageInfo& info) override {
    // An encoder is opened only to describe the stream.
    if (stream_ == nullptr) encoder_for(like, info);
    encoder_.reset();
    const InputFile part(path);
    const ffmpeg::Packet header = read_chunk(part);
    if (!header || std::string_view(reinterpret_cast<char*>(header->data), header->size) != header_)
      throw InputError("the parts of the video are encoded in different ways");
    while (ffmpeg::Packet packet = read_chunk(part)) {
      // Only the next part shows how long a part's last frame lasts.
      if (held_ && held_->pts == held_->dts && packet->pts == packet->dts)
        held_->duration = packet->pts - held_->pts;
      if (held_) add_joined(*held_);
      held_ = std::move(packet);
    }
  }

  void flush() override { muxer_.flush(); }

  void finish() override {
    drain();
    if (held_) add_joined(*held_);
    const bool is_cut = encoder_ && encoder_->frames() == settings_.max_frames;
    if (side_streams_) side_streams_->finish(is_cut ? encoder_->end_time() : INFINITY);
    muxer_.finish();
  }

 private:
  void start(const AVCodecContext& encoder, const ImageInfo& info) override {
    header_ = header_of(encoder);
    stream_ = &muxer_.add_stream();
    stream_->time_base = time_base_;
    stream_->avg_frame_rate = encoder.framerate;
    stream_->sample_aspect_ratio = encoder.sample_aspect_ratio;
    muxer_.check(avcodec_parameters_from_context(stream_->codecpar, &encoder));
    // Apple's players take HEVC only under this tag.
    if (muxer_.is_mp4() && encoder.codec_id == AV_CODEC_ID_HEVC)
      stream_->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
    for (const auto& [type, data] : tags_of(info).stream_data)
      ffmpeg::add_side_data(*stream_, static_cast<AVPacketSideDataType>(type), data);
    if (!settings_.original.empty()) open_side_streams(tags_of(info).video_start_us);
    muxer_.start();
  }

  void open_side_streams(std::int64_t start_us) {
    try {
      side_streams_.emplace(settings_, start_us, muxer_, warnings_);
    } catch (const InputError& error) {
      // The original may not open again, as when a server gives a file only once.
      if (muxer_->nb_streams > 1) throw;
      warnings_.left_behind(std::string("any sound and subtitles: ") + error.what());
    }
  }

  void reach(double seconds) override {
    if (side_streams_) side_streams_->write_until(seconds);
  }

  void add(AVPacket& packet) override { muxer_.write(packet, time_base_, *stream_); }

  void add_joined(AVPacket& packet) {
    reach(static_cast<double>(packet.pts) * av_q2d(time_base_));
    add(packet);
  }

  Muxer muxer_;
  AVRational time_base_ = picture_time_base(settings_.frame_rate);
  AVStream* stream_ = nullptr;
  std::string header_;
  ffmpeg::Packet held_;
  std::optional<SideStreams> side_streams_;
};

}  // namespace

std::unique_ptr<PictureSink> make_video_sink(AtomicFile& file, const VideoSettings& settings) {
  if (settings.is_part) return std::make_unique<PartSink>(file, settings);
  return std::make_unique<FileSink>(file, settings);
}

}  // namespace fourcorner::io
