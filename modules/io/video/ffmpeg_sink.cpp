#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "io/sinks.hpp"
#include "io/video/soundtrack.hpp"

namespace fourcorner::io {
namespace {

/// Holds the times of all common frame rates exactly.
constexpr AVRational time_base{1, 120000};

AVPixelFormat format_of(const cv::Mat& image) {
  const bool deep = image.depth() == CV_16U;
  if (image.channels() == 1) return deep ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_GRAY8;
  return deep ? AV_PIX_FMT_BGR48 : AV_PIX_FMT_BGR24;
}

/// 4:2:0 plays everywhere, but cannot have an odd size.
AVPixelFormat h264_format(const cv::Mat& image) {
  const bool odd = image.cols % 2 != 0 || image.rows % 2 != 0;
  if (image.depth() == CV_16U) return odd ? AV_PIX_FMT_YUV444P10 : AV_PIX_FMT_YUV420P10;
  return odd ? AV_PIX_FMT_YUV444P : AV_PIX_FMT_YUV420P;
}

AVPixelFormat ffv1_format(const cv::Mat& image) {
  if (image.channels() == 1) return format_of(image);
  return image.depth() == CV_16U ? AV_PIX_FMT_GBRP16 : AV_PIX_FMT_0RGB32;
}

struct CloseMuxer {
  void operator()(AVFormatContext* muxer) const {
    avio_closep(&muxer->pb);
    avformat_free_context(muxer);
  }
};

class FfmpegSink final : public PictureSink {
 public:
  FfmpegSink(AtomicFile& file, VideoSettings settings)
      : file_(file), settings_(std::move(settings)) {}

  void write(const cv::Mat& image, double time, const ImageInfo& /*info*/) override {
    if (!encoder_) open(image);
    if (image.cols != encoder_->width || image.rows != encoder_->height) {
      file_.fail(fmt::format("the frame size changes from {}x{} to {}x{}", encoder_->width,
                             encoder_->height, image.cols, image.rows));
    }
    check(av_frame_make_writable(picture_.get()));
    SwsContext* context =
        converter_.prepare(image.cols, image.rows, format_of(image), encoder_->pix_fmt,
                           AVCOL_SPC_BT709, false, SWS_BICUBIC | SWS_ACCURATE_RND);
    const std::uint8_t* const planes[4] = {image.data};
    const int strides[4] = {static_cast<int>(image.step)};
    sws_scale(context, planes, strides, 0, image.rows, picture_->data, picture_->linesize);
    // Containers need times that rise.
    picture_->pts = std::max<std::int64_t>(std::llround(time * time_base.den), earliest_next_);
    earliest_next_ = picture_->pts + time_base.den / 1000;
    if (sound_) sound_->write_until(time);
    encode(picture_.get());
    end_time_ = time + 1 / settings_.frame_rate;
    ++frames_;
  }

  void finish() override {
    encode(nullptr);
    if (sound_) {
      sound_->write_until(frames_ == settings_.max_frames ? end_time_ : INFINITY);
      sound_->finish();
    }
    check(av_write_trailer(muxer_.get()));
    check(avio_closep(&muxer_->pb));
  }

 private:
  void open(const cv::Mat& first) {
    AVFormatContext* muxer = nullptr;
    check(avformat_alloc_output_context2(&muxer, nullptr, settings_.lossless ? "matroska" : "mp4",
                                         nullptr));
    muxer_.reset(muxer);
    muxer_->flags |= AVFMT_FLAG_BITEXACT;
    open_encoder(first);

    stream_ = ffmpeg::allocated(avformat_new_stream(muxer, nullptr));
    stream_->time_base = time_base;
    stream_->avg_frame_rate = encoder_->framerate;
    check(avcodec_parameters_from_context(stream_->codecpar, encoder_.get()));
    check(avio_open(&muxer->pb, ("file:" + file_.temporary_path().string()).c_str(),
                    AVIO_FLAG_WRITE));
    if (!settings_.sound_from.empty()) sound_.emplace(settings_.sound_from, *muxer, file_);
    check(avformat_write_header(muxer, nullptr));

    picture_->format = encoder_->pix_fmt;
    picture_->width = first.cols;
    picture_->height = first.rows;
    check(av_frame_get_buffer(picture_.get(), 0));
  }

  void open_encoder(const cv::Mat& first) {
    const AVCodec* codec = avcodec_find_encoder_by_name(settings_.lossless ? "ffv1" : "libx264");
    if (codec == nullptr) {
      file_.fail(settings_.lossless
                     ? "this FFmpeg has no FFV1 encoder"
                     : "this FFmpeg has no libx264 encoder; try output.video: lossless");
    }
    encoder_ = ffmpeg::quiet_codec(*codec);
    encoder_->width = first.cols;
    encoder_->height = first.rows;
    encoder_->time_base = time_base;
    encoder_->framerate = av_d2q(settings_.frame_rate, 1 << 20);
    encoder_->thread_count = 0;
    encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER | AV_CODEC_FLAG_BITEXACT;
    if (settings_.lossless) {
      encoder_->pix_fmt = ffv1_format(first);
      encoder_->gop_size = 1;
      // Version 3 has checksums, and slices that run in parallel, but needs room for them.
      if (std::min(first.cols, first.rows) >= 64) encoder_->level = 3;
    } else {
      encoder_->pix_fmt = h264_format(first);
      encoder_->colorspace = AVCOL_SPC_BT709;
      encoder_->color_range = AVCOL_RANGE_MPEG;
      av_opt_set(encoder_->priv_data, "preset", "veryfast", 0);
      av_opt_set(encoder_->priv_data, "crf", "17", 0);
    }
    check(avcodec_open2(encoder_.get(), codec, nullptr));
  }

  void encode(const AVFrame* picture) {
    ffmpeg::encode(*encoder_, picture, file_, [&](AVPacket& packet) {
      // Without a duration, players drop the last frame.
      packet.duration = av_rescale_q(1, av_inv_q(encoder_->framerate), time_base);
      av_packet_rescale_ts(&packet, time_base, stream_->time_base);
      packet.stream_index = stream_->index;
      check(av_interleaved_write_frame(muxer_.get(), &packet));
    });
  }

  void check(int status) const { ffmpeg::check(status, file_); }

  AtomicFile& file_;
  VideoSettings settings_;
  std::unique_ptr<AVFormatContext, CloseMuxer> muxer_;
  AVStream* stream_ = nullptr;
  ffmpeg::Codec encoder_;
  ffmpeg::Converter converter_;
  ffmpeg::Buffer picture_{ffmpeg::allocated(av_frame_alloc())};
  std::optional<Soundtrack> sound_;
  std::int64_t frames_ = 0;
  double end_time_ = 0;
  std::int64_t earliest_next_ = 0;
};

}  // namespace

std::unique_ptr<PictureSink> make_video_sink(AtomicFile& file, const VideoSettings& settings) {
  return std::make_unique<FfmpegSink>(file, settings);
}

}  // namespace fourcorner::io
