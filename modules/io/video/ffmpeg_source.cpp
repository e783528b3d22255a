#include <fmt/format.h>

#include <cstring>
#include <optional>
#include <utility>

#include "core/frame_rules.hpp"
#include "fourcorner/error.hpp"
#include "io/image/orientation.hpp"
#include "io/video/ffmpeg.hpp"
#include "io/video/frame_stamps.hpp"
#include "io/video/holes.hpp"
#include "io/video/nvdec.hpp"
#include "io/video/sources.hpp"
#include "io/video/to_bgr.hpp"

namespace fourcorner::io {
namespace {

/// The stream's display matrix as an EXIF orientation.
int orientation_of(const AVStream& stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
  const AVPacketSideData* side =
      av_packet_side_data_get(stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data,
                              AV_PKT_DATA_DISPLAYMATRIX);
  const std::uint8_t* data = side == nullptr ? nullptr : side->data;
#else
  const std::uint8_t* data = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#endif
  if (data == nullptr) return 1;
  std::int32_t matrix[9];
  std::memcpy(matrix, data, sizeof matrix);
  // A stored point (x, y) shows at (a x + c y, b x + d y).
  const double a = matrix[0];
  const double b = matrix[1];
  const double c = matrix[3];
  const double d = matrix[4];
  if (std::abs(a) >= std::abs(b)) return a >= 0 ? (d >= 0 ? 1 : 4) : (d >= 0 ? 2 : 3);
  return b > 0 ? (c > 0 ? 5 : 6) : (c > 0 ? 8 : 7);
}

class FfmpegSource final : public Source {
 public:
  explicit FfmpegSource(const std::filesystem::path& path)
      : path_(path), demuxer_(ffmpeg::open_demuxer(path)) {
    const int best = av_find_best_stream(demuxer_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
    if (best < 0) throw InputError("the file has no video stream");
    stream_ = demuxer_->streams[best];
    for (unsigned i = 0; i < demuxer_->nb_streams; ++i) {
      if (demuxer_->streams[i] != stream_) demuxer_->streams[i]->discard = AVDISCARD_ALL;
    }
    orientation_ = orientation_of(*stream_);

    const double rate = av_q2d(av_guess_frame_rate(demuxer_.get(), stream_, nullptr));
    info_.frame_rate = rate > 0 && std::isfinite(rate) ? rate : 25;
    const double seconds =
        static_cast<double>(std::max<std::int64_t>(demuxer_->duration, 0)) / AV_TIME_BASE;
    info_.frame_count =
        stream_->nb_frames > 0 ? stream_->nb_frames : std::llround(seconds * info_.frame_rate);
  }

  bool suits_gpu(Decoder choice) const {
    return orientation_ == 1 && nvdec::suits(*stream_, info_.frame_count, choice);
  }
  void start_in_software() { decoder_ = ffmpeg::open_decoder(*stream_); }

  /// Only a decoded frame shows that the GPU can do it. After false, this source is of no more use.
  bool start_on_gpu(DeviceDecoders& gpu) {
    try {
      gpu_ = gpu.open_video_context();
      decoder_ = nvdec::open_decoder(*stream_, *gpu_);
      position_ = Position::probing;
      if (!decoder_ || !decode() || picture_->format != AV_PIX_FMT_CUDA) return false;
      position_ = Position::decoded;
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  SourceInfo info() const override { return info_; }

  bool seek(std::int64_t index) override {
    if (next_index_ == 0) {
      if (position_ != Position::decoded && !decode()) return false;
      picture_time();
    }
    if (!first_stamp_) return false;
    if (!stamps_) stamps_.emplace(path_, stream_->index, *first_stamp_);
    const std::optional<std::int64_t> stamp = stamps_->of(index);
    next_index_ = index;
    position_ = Position::seeking;
    if (!stamp) {
      position_ = Position::past_end;
      return stamps_->ends_before(index);
    }
    // Some containers land after the time that they are asked for.
    for (const int seconds : {0, 1, 4, 16}) {
      const std::int64_t from = *stamp - av_rescale_q(seconds, {1, 1}, stream_->time_base);
      if (decode_up_to(*stamp, from)) {
        position_ = Position::decoded;
        return true;
      }
    }
    return false;
  }

  bool read(Frame& frame, ImageAllocator& allocator) override {
    if (position_ == Position::past_end) return false;
    if (std::exchange(position_, Position::reading) != Position::decoded && !decode()) {
      if (next_index_ == 0) throw InputError("no frame can be decoded");
      return false;
    }
    frame = convert(allocator);
    ++next_index_;
    return true;
  }

 private:
  enum class Position { reading, probing, seeking, decoded, past_end };

  bool decode_up_to(std::int64_t stamp, std::int64_t from) {
    if (av_seek_frame(demuxer_.get(), stream_->index, from, AVSEEK_FLAG_BACKWARD) < 0) return false;
    avcodec_flush_buffers(decoder_.get());
    // Frames before a key frame may lack their references, and still be given out.
    bool is_whole = false;
    while (decode()) {
      is_whole = is_whole || ffmpeg::is_key_frame(*picture_);
      if (picture_->best_effort_timestamp >= stamp)
        return is_whole && picture_->best_effort_timestamp == stamp;
    }
    return false;
  }

  bool decode() {
    for (;;) {
      const int status = avcodec_receive_frame(decoder_.get(), picture_.get());
      if (status == AVERROR_EOF) return false;
      if (status == AVERROR(EAGAIN)) {
        feed();
      } else if (status < 0) {
        on_damage(ffmpeg::error_text(status));
      } else if (picture_->decode_error_flags != 0 ||
                 (picture_->flags & AV_FRAME_FLAG_CORRUPT) != 0) {
        on_damage("part of the picture is missing");
      } else {
        return true;
      }
    }
  }

  void feed() {
    do {
      av_packet_unref(packet_.get());
      const int status = av_read_frame(demuxer_.get(), packet_.get());
      if (status == AVERROR_EOF) {
        const int flushed = avcodec_send_packet(decoder_.get(), nullptr);
        if (flushed < 0) fail(ffmpeg::error_text(flushed));
        return;
      }
      if (status < 0) fail(ffmpeg::error_text(status));
      // An empty packet, a dropped frame in AVI, would tell the decoder that the stream has ended.
    } while (packet_->stream_index != stream_->index || packet_->size == 0);
    if ((packet_->flags & AV_PKT_FLAG_CORRUPT) != 0) on_damage("a packet is incomplete");
    if (position_ != Position::seeking && has_hole(*stream_->codecpar, *packet_))
      fail("part of a picture is overwritten with zeros");
    const int status = avcodec_send_packet(decoder_.get(), packet_.get());
    if (status < 0) on_damage(ffmpeg::error_text(status));
  }

  /// A recording may start between key frames, so what comes before the first whole frame is no
  /// loss.
  void on_damage(const std::string& cause) const {
    const bool is_loss = next_index_ > 0 && position_ != Position::seeking;
    // On the GPU, the cause may be the decoder rather than the file.
    if (is_loss || position_ == Position::probing) fail(cause);
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(
        fmt::format("the video is damaged or cut short after {} frames: {}", next_index_, cause));
  }

  Frame convert(ImageAllocator& allocator) {
    check_frame_size(picture_->width, picture_->height);
    Frame frame{.index = next_index_, .time = picture_time()};
    if (picture_->format == AV_PIX_FMT_CUDA) {
      frame.device_image = gpu_->to_bgr(nvdec::planes_of(*picture_));
    } else {
      if (gpu_) av_frame_apply_cropping(picture_.get(), AV_FRAME_CROP_UNALIGNED);
      frame.image = converter_.convert(*picture_, allocator);
      turn_upright(frame, orientation_, allocator);
    }
    // The GPU's decoder has only a few surfaces.
    av_frame_unref(picture_.get());
    return frame;
  }

  double picture_time() {
    const std::int64_t stamp = picture_->best_effort_timestamp;
    if (stamp == AV_NOPTS_VALUE) {
      if (next_index_ > 0) time_ += 1 / info_.frame_rate;
      return time_;
    }
    if (!first_stamp_) first_stamp_ = stamp;
    time_ = static_cast<double>(stamp - *first_stamp_) * stream_->time_base.num /
            stream_->time_base.den;
    return time_;
  }

  std::filesystem::path path_;
  ffmpeg::Demuxer demuxer_;
  AVStream* stream_ = nullptr;
  std::unique_ptr<VideoContext> gpu_;  ///< Set while `decoder_` is on the GPU.
  ffmpeg::Codec decoder_;
  ffmpeg::Packet packet_{ffmpeg::allocated(av_packet_alloc())};
  ffmpeg::Buffer picture_{ffmpeg::allocated(av_frame_alloc())};
  PictureConverter converter_;
  SourceInfo info_;
  int orientation_ = 1;
  std::int64_t next_index_ = 0;
  std::optional<std::int64_t> first_stamp_;
  double time_ = 0;
  Position position_ = Position::reading;
  std::optional<FrameStamps> stamps_;
};

}  // namespace

std::unique_ptr<Source> open_video(const std::filesystem::path& path, const Decoding& decoding) {
  check_container_is_whole(path);
  auto source = std::make_unique<FfmpegSource>(path);
  if (decoding.on_gpu && source->suits_gpu(decoding.options.decoder)) {
    if (source->start_on_gpu(*decoding.on_gpu)) return source;
    source = std::make_unique<FfmpegSource>(path);
  }
  source->start_in_software();
  return source;
}

std::unique_ptr<Source> open_stream(const std::string& url) {
  // Videoio sets FFmpeg's log level whenever it opens anything.
  struct KeptLogLevel {
    int level = av_log_get_level();
    ~KeptLogLevel() { av_log_set_level(level); }
  } const kept;
  return open_stream_with_videoio(url);
}

}  // namespace fourcorner::io
