#include "io/video/write/stream_sink.hpp"

#include "core/passwords.hpp"
#include "io/inputs.hpp"
#include "io/video/read/pipe.hpp"
#include "io/video/write/encoder.hpp"
#include "io/video/write/virtual_camera.hpp"

namespace fourcorner::io {
namespace {

using Clock = std::chrono::steady_clock;

constexpr const char* y4m = "yuv4mpegpipe";

const AVOutputFormat& format_for(const StreamSettings& settings, bool is_url) {
  static const std::map<std::string, std::string> by_scheme{{"rtsp", "rtsp"},
                                                            {"rtsps", "rtsp"},
                                                            {"rtmp", "flv"},
                                                            {"rtmps", "flv"},
                                                            {"rtp", "rtp_mpegts"}};
  const std::string scheme = settings.destination.substr(0, settings.destination.find("://"));
  const std::string name = settings.format == "y4m"     ? y4m
                           : !settings.format.empty()   ? settings.format
                           : !is_url                    ? y4m
                           : by_scheme.contains(scheme) ? by_scheme.at(scheme)
                                                        : "mpegts";
  const AVOutputFormat* const format = av_guess_format(name.c_str(), nullptr, nullptr);
  // Those that open files of their own would write wherever they like.
  if (format == nullptr || format->video_codec == AV_CODEC_ID_NONE ||
      ((format->flags & AVFMT_NOFILE) != 0 && (name != "rtsp" || !is_url)))
    throw UsageError(fmt::format(
        "'{}' is no format that video can be streamed in; `ffmpeg -muxers` lists them all", name));
  return *format;
}

/// H.264 is the usual one, for every format that can hold it.
VideoEncoding encoding_for(const AVOutputFormat& format, VideoEncoding encoding) {
  const bool takes_h264 =
      avformat_query_codec(&format, AV_CODEC_ID_H264, FF_COMPLIANCE_NORMAL) == 1 ||
      av_match_name(format.name, "mpegts,rtsp,rtp_mpegts") != 0;
  const bool is_raw = av_match_name(format.name, "yuv4mpegpipe,rawvideo") != 0;
  if (is_raw) return {false, avcodec_get_name(format.video_codec)};
  if (!encoding.codec.empty()) return encoding;
  if (takes_h264 && avformat_query_codec(&format, AV_CODEC_ID_FFV1, FF_COMPLIANCE_NORMAL) != 1)
    encoding.codec = "libx264";
  if (const AVCodec* const own = avcodec_find_encoder(format.video_codec);
      !takes_h264 && own != nullptr)
    encoding.codec = own->name;
  return encoding;
}

/// Frames that have no planes of their own get the usual 4:2:0, unless nothing is to be lost.
AVPixelFormat raw_format(const cv::Mat& first, const ImageInfo& info, bool is_lossless) {
  if (info.chroma || first.channels() == 1) return own_format(first, info);
  const bool has_fields = info.field_order != FieldOrder::progressive;
  const int halves =
      !is_lossless && first.cols % 2 == 0 && first.rows % (has_fields ? 4 : 2) == 0 ? 1 : 0;
  return ffmpeg::planar_format(halves, halves,
                               first.depth() == CV_8U ? 8
                               : info.bits > 8        ? info.bits
                                                      : 16);
}

class StreamSink final : public PictureSink, Output {
 public:
  explicit StreamSink(StreamSettings settings) : stream_(std::move(settings)) {
    const std::string& destination = stream_.destination;
    const InputKind kind = kind_of(destination);
    if (std::error_code absent;
        std::filesystem::is_character_file(destination, absent) && destination != "/dev/null") {
      camera_.emplace(destination, static_cast<Output&>(*this));
      settings_.encoding = {false, "rawvideo", {{"pix_fmt", "yuyv422"}}};
      return;
    }
    if (kind != InputKind::pipe && kind != InputKind::stream && destination != "/dev/null")
      throw UsageError(destination +
                       " is not -, a pipe, a URL or a V4L2 device; `batch` writes files");
    open_muxer(kind == InputKind::stream);
  }

  void write(const cv::Mat& image, FrameTime time, const ImageInfo& info) override {
    const ImageInfo own = as_read(image.size(), info);
    encoder_for(image, own).take(image, own);
    encoder_->encode(time, [this](AVPacket& packet) { send(packet); });
  }

  void write_from_device(const DeviceImage& image, DeviceEncoders& gpu, FrameTime time,
                         const ImageInfo& info) override {
    const ImageInfo own = as_read(image.size, info);
    encoder_for({image.size, image.type, const_cast<void*>(image.data)}, own).take(image, gpu, own);
    encoder_->encode(time, [this](AVPacket& packet) { send(packet); });
  }

  void finish() override {
    if (!encoder_) return;
    encoder_->finish([this](AVPacket& packet) { send(packet); });
    if (muxer_) check(av_write_trailer(muxer_.get()));
  }

 private:
  struct Close {
    void operator()(AVFormatContext* muxer) const { avformat_free_context(muxer); }
    void operator()(AVIOContext* bytes) const { avio_close(bytes); }
  };

  [[noreturn]] void fail(const std::string& cause) const override {
    const std::string name =
        stream_.destination == "-" ? "standard output" : without_passwords(stream_.destination);
    throw OutputError(
        Diagnostic{codes::cannot_write, "cannot write " + name + ": " + cause, {name}});
  }

  void check(int status) const {
    if (status == AVERROR(EPIPE) && !is_url_) throw ReaderGone();
    if (status == AVERROR_EXIT) fail("no answer");
    ffmpeg::check(status, *this);
  }

  static int must_give_up(void* self) {
    const StreamSink& sink = *static_cast<StreamSink*>(self);
    return sink.stream_.stop.stop_requested() || Clock::now() > sink.deadline_ ? 1 : 0;
  }
  void be_patient() { deadline_ = Clock::now() + std::chrono::seconds(10); }

  void open_muxer(bool is_url) {
    is_url_ = is_url;
    const AVOutputFormat& format = format_for(stream_, is_url);
    const std::string& destination = stream_.destination;
    const std::string url = is_url               ? destination
                            : destination == "-" ? "pipe:1"
                                                 : "file:" + destination;
    settings_.encoding = encoding_for(format, stream_.encoding);
    settings_.repeats_header = (format.flags & AVFMT_GLOBALHEADER) == 0;
    AVFormatContext* muxer = nullptr;
    check(avformat_alloc_output_context2(&muxer, &format, nullptr, url.c_str()));
    muxer_.reset(muxer);
    // Y4M has no more than 8 bits otherwise.
    muxer->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
    muxer->flush_packets = 1;
    muxer->max_delay = 0;
    if (is_url) muxer->interrupt_callback = {must_give_up, this};
    if (destination == "-") ffmpeg::widen_pipe(STDOUT_FILENO);
    ffmpeg::Dictionary options;
    // Seven packets of MPEG-TS fit a datagram, and a reader that joins finds its place in them.
    if (destination.starts_with("udp:")) options.set("pkt_size", "1316");
    // A listener waits for its caller.
    deadline_ = destination.find("listen") != std::string::npos
                    ? Clock::time_point::max()
                    : Clock::now() + std::chrono::seconds(10);
    if ((format.flags & AVFMT_NOFILE) != 0) return;
    check(avio_open2(&muxer->pb, url.c_str(), AVIO_FLAG_WRITE | (is_url ? 0 : AVIO_FLAG_DIRECT),
                     &muxer->interrupt_callback, options.address()));
    bytes_.reset(muxer->pb);
    if (is_url) return;
    gathered_ = ffmpeg::in_large_writes(bytes_.get());
    muxer->pb = gathered_.get();
  }

  bool is_raw() const {
    return av_match_name(settings_.encoding.codec.c_str(), "wrapped_avframe,rawvideo") != 0;
  }

  /// Raw frames cannot name their matrix, so they get the one that their readers will assume.
  ImageInfo as_read(cv::Size size, ImageInfo info) const {
    if (!is_raw() || info.chroma) return info;
    const bool is_large = !camera_ && (size.width >= 1280 || size.height > 576);
    info.color.matrix = is_large ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
    if (camera_) info.color.full_range = false;
    return info;
  }

  VideoEncoder& encoder_for(const cv::Mat& first, const ImageInfo& info) {
    if (encoder_) return *encoder_;
    auto& options = settings_.encoding.options;
    if (is_raw()) {
      options.try_emplace("pix_fmt",
                          av_get_pix_fmt_name(raw_format(first, info, stream_.encoding.lossless)));
    } else {
      // A reader that joins has to wait for a key frame.
      options.try_emplace("g", std::to_string(std::max(std::lround(stream_.frame_rate), 1L)));
    }
    auto encoder = std::make_unique<VideoEncoder>(static_cast<Output&>(*this), settings_, first,
                                                  info, warnings_);
    camera_ ? camera_->start(first.size(), stream_.frame_rate) : start_muxer(encoder->context());
    return *(encoder_ = std::move(encoder));
  }

  void start_muxer(const AVCodecContext& encoder) {
    AVStream& stream = *ffmpeg::allocated(avformat_new_stream(muxer_.get(), nullptr));
    // Y4M takes its rate from the unit of time.
    stream.time_base = is_raw() ? av_inv_q(encoder.framerate) : time_base_;
    stream.avg_frame_rate = encoder.framerate;
    stream.sample_aspect_ratio = encoder.sample_aspect_ratio;
    check(avcodec_parameters_from_context(stream.codecpar, &encoder));
    ffmpeg::Dictionary options;
    options.set("rtsp_transport", "tcp");
    options.set("movflags", "+frag_every_frame+empty_moov+default_base_moof");
    options.set("cluster_time_limit", "0");
    be_patient();
    check(avformat_write_header(muxer_.get(), options.address()));
  }

  void send(AVPacket& packet) {
    if (camera_) return camera_->write({packet.data, static_cast<std::size_t>(packet.size)});
    av_packet_rescale_ts(&packet, time_base_, muxer_->streams[0]->time_base);
    last_stamp_ = packet.dts = std::max(packet.dts, last_stamp_ + 1);
    packet.pts = std::max(packet.pts, packet.dts);
    be_patient();
    check(av_write_frame(muxer_.get(), &packet));
    if (muxer_->pb != nullptr) check(muxer_->pb->error);
  }

  StreamSettings stream_;
  VideoSettings settings_{
      .frame_rate = stream_.frame_rate, .is_recording = true, .is_stream = true};
  AVRational time_base_ = picture_time_base(stream_.frame_rate);
  bool is_url_ = false;
  Clock::time_point deadline_{};
  std::int64_t last_stamp_ = AV_NOPTS_VALUE;
  std::optional<VirtualCamera> camera_;
  std::unique_ptr<AVIOContext, Close> bytes_;
  ffmpeg::OwnBytes gathered_;
  std::unique_ptr<AVFormatContext, Close> muxer_;
  std::unique_ptr<VideoEncoder> encoder_;
};

}  // namespace

std::unique_ptr<PictureSink> make_stream_sink(const StreamSettings& settings) {
  return std::make_unique<StreamSink>(settings);
}

}  // namespace fourcorner::io
