#include <fmt/format.h>

#include <cstring>
#include <optional>
#include <utility>

#include "fourcorner/core/frame_rules.hpp"
#include "fourcorner/error.hpp"
#include "image/orientation.hpp"
#include "video/ffmpeg.hpp"
#include "video/frame_stamps.hpp"
#include "video/sources.hpp"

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

struct Layout {
  AVPixelFormat format;
  int type;
};

Layout layout_for(AVPixelFormat decoded) {
  const AVPixFmtDescriptor* source = av_pix_fmt_desc_get(decoded);
  const bool deep = source->comp[0].depth > 8;
  if (source->nb_components < 3 && (source->flags & AV_PIX_FMT_FLAG_PAL) == 0) {
    return deep ? Layout{AV_PIX_FMT_GRAY16, CV_16U} : Layout{AV_PIX_FMT_GRAY8, CV_8U};
  }
  return deep ? Layout{AV_PIX_FMT_BGR48, CV_16UC3} : Layout{AV_PIX_FMT_BGR24, CV_8UC3};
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
    decoder_ = ffmpeg::open_decoder(*stream_);
    orientation_ = orientation_of(*stream_);

    const double rate = av_q2d(av_guess_frame_rate(demuxer_.get(), stream_, nullptr));
    info_.frame_rate = rate > 0 && std::isfinite(rate) ? rate : 25;
    const double seconds =
        static_cast<double>(std::max<std::int64_t>(demuxer_->duration, 0)) / AV_TIME_BASE;
    info_.frame_count =
        stream_->nb_frames > 0 ? stream_->nb_frames : std::llround(seconds * info_.frame_rate);
  }

  SourceInfo info() const override { return info_; }

  bool seek(std::int64_t index) override {
    if (next_index_ == 0 && position_ == Position::reading) {
      if (!decode()) return false;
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
    frame = {upright(convert(allocator), orientation_, allocator), next_index_, picture_time()};
    ++next_index_;
    return true;
  }

 private:
  enum class Position { reading, seeking, decoded, past_end };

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
    const int status = avcodec_send_packet(decoder_.get(), packet_.get());
    if (status < 0) on_damage(ffmpeg::error_text(status));
  }

  /// A recording may start between key frames, so what comes before the first whole frame is no
  /// loss.
  void on_damage(const std::string& cause) const {
    if (next_index_ > 0 && position_ != Position::seeking) fail(cause);
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(
        fmt::format("the video is damaged or cut short after {} frames: {}", next_index_, cause));
  }

  cv::Mat convert(ImageAllocator& allocator) {
    const AVFrame& picture = *picture_;
    check_frame_size(picture.width, picture.height);
    const auto format = static_cast<AVPixelFormat>(picture.format);
    const Layout layout = layout_for(format);
    // The quick conversion works in 8 bits only.
    const int accuracy =
        CV_MAT_DEPTH(layout.type) == CV_8U ? 0 : SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT;
    SwsContext* context =
        converter_.prepare(picture.width, picture.height, format, layout.format, picture.colorspace,
                           picture.color_range == AVCOL_RANGE_JPEG, SWS_BICUBIC | accuracy);
    // Its vector code writes whole groups of pixels.
    const cv::Mat image =
        allocator.allocate({FFALIGN(picture.width, 16), picture.height}, layout.type);
    std::uint8_t* const planes[4] = {image.data};
    const int strides[4] = {static_cast<int>(image.step)};
    sws_scale(context, picture.data, picture.linesize, 0, picture.height, planes, strides);
    return image.colRange(0, picture.width);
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
  ffmpeg::Codec decoder_;
  ffmpeg::Packet packet_{ffmpeg::allocated(av_packet_alloc())};
  ffmpeg::Buffer picture_{ffmpeg::allocated(av_frame_alloc())};
  ffmpeg::Converter converter_;
  SourceInfo info_;
  int orientation_ = 1;
  std::int64_t next_index_ = 0;
  std::optional<std::int64_t> first_stamp_;
  double time_ = 0;
  Position position_ = Position::reading;
  std::optional<FrameStamps> stamps_;
};

}  // namespace

std::unique_ptr<Source> open_video(const std::filesystem::path& path) {
  check_container_is_whole(path);
  return std::make_unique<FfmpegSource>(path);
}

}  // namespace fourcorner::io
