#include "io/video/read/demuxer.hpp"

#include <fmt/format.h>

#include "core/input_file.hpp"
#include "io/video/read/find_streams.hpp"
#include "io/video/read/sources.hpp"

namespace fourcorner::io::ffmpeg {
namespace {

using namespace std::chrono_literals;

constexpr auto patience = 10s;
/// A playlist is silent until its next segment is complete.
constexpr auto patience_with_playlists = 60s;
constexpr const char* unreadable = "not an image or video that can be read";

using Bytes = std::unique_ptr<AVIOContext, FreeByAddress<avio_closep>>;

/// A bare stream, such as a camera's MJPEG, has no stamps. FFmpeg would assume 25 frames a second.
bool lacks_stamps(const AVFormatContext& demuxer) {
  const bool is_bare = (demuxer.iformat->flags & AVFMT_NOTIMESTAMPS) != 0 ||
                       std::string_view(demuxer.iformat->name).ends_with("_pipe");
  return is_bare && demuxer.pb != nullptr && avio_size(demuxer.pb) <= 0;
}

void stamp_on_arrival(AVFormatContext& demuxer) {
  demuxer.use_wallclock_as_timestamps = 1;
  demuxer.max_analyze_duration = AV_TIME_BASE / 2;
  for (AVStream* stream : std::span(demuxer.streams, demuxer.nb_streams))
    stream->time_base = {1, 90000};
}

}  // namespace

Demuxer::Demuxer(const std::string& input, std::stop_token stop)
    : input_(input), is_url_(kind_of(input) == InputKind::stream), stop_(std::move(stop)) {
  is_url_ ? open_url() : kind_of(input) == InputKind::pipe ? open_pipe() : open_file();
  if (context_->pb != nullptr) bytes_at_start_ = avio_size(context_->pb);
}

void Demuxer::open_file() {
  const std::string url = "file:" + input_;
  AVIOContext* opened = nullptr;
  int status = avio_open(&opened, url.c_str(), AVIO_FLAG_READ);
  const Bytes bytes(opened);
  // Only the extension, since FFmpeg takes a name with % or * for a pattern of numbered images.
  const std::string name = "a" + std::filesystem::path(input_).extension().string();
  const AVInputFormat* format = nullptr;
  if (status >= 0) status = av_probe_input_buffer(opened, &format, name.c_str(), nullptr, 0, 0);
  // Only an animated PNG comes here, which FFmpeg misses if that shows late in the file.
  if (format == av_find_input_format("png_pipe")) format = av_find_input_format("apng");
  Dictionary options;
  options.set("pattern_type", "none");
  if (status >= 0) status = open(url, format, options);
  // FFmpeg would show a text file as a video of a terminal.
  if (status == AVERROR_INVALIDDATA || (status >= 0 && is_format("tty"))) {
    const std::string cut = container_shortfall(input_);
    throw InputError(cut.empty() ? unreadable : cut);
  }
  if (status < 0) throw InputError("cannot open the video: " + error_text(status));
}

void Demuxer::open_url() {
  Dictionary options;
  // UDP loses packets whenever the reader is held up.
  options.set("rtsp_flags", "prefer_tcp");
  const int status = open(input_, nullptr, options);
  if (status == AVERROR_HTTP_UNAUTHORIZED || status == AVERROR_HTTP_FORBIDDEN)
    throw InputError("the server refused the login; check the user name and the password");
  if (status == AVERROR_INVALIDDATA) throw InputError(unreadable);
  if (status >= 0) return;
  throw InputError(
      fmt::format("cannot open the stream ({}); check the address, and that its server is running",
                  status == AVERROR_EXIT ? "no answer" : error_text(status)));
}

void Demuxer::open_pipe() {
  pipe_.emplace(input_, AVIOInterruptCB{must_give_up, this});
  Dictionary options;
  // A playlist in a pipe must not have other files or addresses read.
  options.set("protocol_whitelist", "none");
  const int status = open("", nullptr, options);
  if (status < 0 && pipe_->bytes()->pos == 0 && status != AVERROR_EXIT)
    throw InputError("the pipe has ended without any data");
  if (status < 0)
    throw InputError("cannot read a video from the pipe (" + error_text(status) +
                     "); send Y4M, Matroska or MPEG-TS");
}

int Demuxer::open(const std::string& url, const AVInputFormat* format, Dictionary& options) {
  AVFormatContext* opened = allocated(avformat_alloc_context());
  if (is_url_) opened->interrupt_callback = {must_give_up, this};
  if (pipe_) opened->pb = pipe_->bytes();
  deadline_ = Clock::now() + patience;
  const int status = avformat_open_input(&opened, url.c_str(), format, options.address());
  context_.reset(opened);
  if (status < 0) return status;
  // Its header says all, and a look at the frames would wait for them.
  if (pipe_ && is_format("yuv4mpegpipe")) {
    opened->streams[0]->r_frame_rate = opened->streams[0]->avg_frame_rate;
    return 0;
  }
  if (is_url_ && lacks_stamps(*opened)) stamp_on_arrival(*opened);
  deadline_ = Clock::now() + patience_with_playlists;
  return is_file() ? find_streams_of_file(*opened, input_) : find_streams(*opened);
}

int Demuxer::must_give_up(void* self) {
  const Demuxer& demuxer = *static_cast<Demuxer*>(self);
  return demuxer.cancelled_ || demuxer.stop_.stop_requested() ||
                 (demuxer.is_url_ && Clock::now() > demuxer.deadline_)
             ? 1
             : 0;
}

AVStream& Demuxer::video() const {
  const int best = av_find_best_stream(get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (best < 0) throw InputError("the file has no video stream");
  return *streams()[best];
}

bool Demuxer::is_live() const {
  const bool is_list = is_format("hls") || is_format("dash") || is_format("sdp");
  return is_url_ && context_->duration <= 0 && (bytes_at_start_ <= 0 || is_list);
}

int Demuxer::read(AVPacket& packet) {
  av_packet_unref(&packet);
  if (is_url_)
    deadline_ =
        Clock::now() + (is_format("hls") || is_format("dash") ? patience_with_playlists : patience);
  int status = av_read_frame(get(), &packet);
  if (status >= 0 && packet.pts != AV_NOPTS_VALUE) {
    const AVRational unit = streams()[packet.stream_index]->time_base;
    reached_us_ =
        std::max(reached_us_, av_rescale_q(packet.pts + packet.duration, unit, microseconds));
  }
  if (status >= 0 && packet.pos >= 0)
    std::tie(last_at_, last_bytes_) = std::pair(packet.pos, packet.size);
  if (status >= 0 && (packet.flags & AV_PKT_FLAG_KEY) != 0 &&
      streams()[packet.stream_index]->codecpar->codec_type != AVMEDIA_TYPE_AUDIO)
    ++key_frames_;
  if (status == AVERROR_EOF && context_->pb != nullptr && context_->pb->error < 0)
    status = context_->pb->error;
  return status < 0 && is_url_ && must_give_up(this) != 0 ? AVERROR(ETIMEDOUT) : status;
}

std::string Demuxer::shortfall(bool has_restarted) {
  // These formats state their duration. FFmpeg passes over a segment that it cannot get.
  if (is_format("hls") || is_format("flv") || is_format("mxf")) {
    const std::int64_t start =
        is_format("hls") ? std::max<std::int64_t>(context_->start_time, 0) : 0;
    if (!has_restarted && reached_us_ - start + AV_TIME_BASE / 2 < context_->duration) {
      return fmt::format("it has {:.1f} of its {:.1f} s",
                         static_cast<double>(reached_us_ - start) / AV_TIME_BASE,
                         static_cast<double>(context_->duration) / AV_TIME_BASE);
    }
  }
  if (context_->pb == nullptr) return {};
  if (pipe_)
    return is_format("yuv4mpegpipe") && last_bytes_ > 0 &&
                   context_->pb->pos > last_at_ + last_bytes_
               ? "the pipe has ended within a frame"
               : "";
  const std::int64_t bytes = std::max(avio_size(context_->pb), is_url_ ? context_->pb->pos : 0);
  if (!is_url_ && bytes < bytes_at_start_) return "the file shrank while it was read";
  if (!is_url_) return has_unread_end(bytes) ? "its end cannot be read" : "";
  const std::string head = head_from_server();
  return container_shortfall(bytes, [&](std::uint64_t at, std::size_t count) {
    return at < head.size() ? head.substr(at, count) : "";
  });
}

/// Looks for a broken end in the formats whose demuxers drop one silently.
bool Demuxer::has_unread_end(std::int64_t file_bytes) const {
  constexpr int usual_packet = 188;
  if (std::int64_t packet_bytes = 0; is_format("mpegts")) {
    av_opt_get_int(context_->priv_data, "ts_packetsize", 0, &packet_bytes);
    if (packet_bytes != usual_packet) return false;
    InputFile file(input_);
    const std::int64_t rest = (file_bytes - last_at_) % usual_packet;
    file.seek(file_bytes - rest);
    return file.read(1) == "G";
  }
  // Matroska's last frame may be shown for long, but then only the index of key frames is left.
  if (is_format("matroska,webm")) {
    return reached_us_ + AV_TIME_BASE / 2 < context_->duration &&
           file_bytes - last_at_ - last_bytes_ > 2048 + 64 * key_frames_;
  }
  if (!is_format("gif") && !is_format("yuv4mpegpipe")) return false;
  InputFile file(input_);
  file.seek(last_at_ + last_bytes_);
  // A frame starts with "F" in Y4M, and with "!" or "," in GIF.
  return file.read(1).find_first_of("F!,") == 0;
}

std::string Demuxer::head_from_server() {
  deadline_ = Clock::now() + patience;
  AVIOContext* opened = nullptr;
  if (!input_.starts_with("http") || avio_open2(&opened, input_.c_str(), AVIO_FLAG_READ,
                                                &context_->interrupt_callback, nullptr) < 0)
    return {};
  const Bytes bytes(opened);
  std::string head(1 << 16, '\0');
  head.resize(
      std::max(avio_read(opened, reinterpret_cast<unsigned char*>(head.data()), 1 << 16), 0));
  return head;
}

}  // namespace fourcorner::io::ffmpeg

bool fourcorner::io::holds_video(const std::filesystem::path& path) {
  AVIOContext* opened = nullptr;
  if (avio_open(&opened, ("file:" + path.string()).c_str(), AVIO_FLAG_READ) < 0) return false;
  const ffmpeg::Bytes bytes(opened);
  const AVInputFormat* format = nullptr;
  constexpr unsigned probed_bytes = 1 << 18;
  if (av_probe_input_buffer2(opened, &format, "", nullptr, 0, probed_bytes) <=
          AVPROBE_SCORE_RETRY ||
      av_match_name(format->name, "concat,dash,hls,imf,sdp,svg_pipe,vobsub") != 0)
    return false;
  try {
    const ffmpeg::Demuxer demuxer(path);
    const AVStream& video = demuxer.video();
    // A song's cover is no video.
    return (video.disposition & AV_DISPOSITION_ATTACHED_PIC) == 0 && video.codecpar->width > 0;
  } catch (const InputError&) {
    return false;
  }
}
