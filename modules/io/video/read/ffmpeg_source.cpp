#include <fmt/format.h>

#include <cmath>
#include <optional>
#include <utility>

#include "io/video/read/frame_maker.hpp"
#include "io/video/read/frame_stamps.hpp"
#include "io/video/read/nvdec.hpp"
#include "io/video/read/size_watch.hpp"
#include "io/video/read/sources.hpp"
#include "io/video/read/video_packets.hpp"

namespace fourcorner::io {
namespace {

/// Returns whether the input is in an image format, and holds only one picture.
bool is_still(const ffmpeg::Demuxer& opened, const std::string& input) {
  const std::string_view name = opened->iformat->name;
  if (opened.is_live() || opened.is_pipe() ||
      (!name.ends_with("_pipe") && name != "image2" && name != "gif" && name != "ico"))
    return false;
  ffmpeg::Demuxer again(input);
  const ffmpeg::Packet packet(ffmpeg::allocated(av_packet_alloc()));
  int pictures = 0;
  while (pictures < 2 && again.read(*packet) >= 0) {
    if (packet->stream_index == opened.video().index && packet->size > 0) ++pictures;
  }
  return pictures < 2;
}

SourceInfo info_of(const ffmpeg::Demuxer& demuxer, const std::string& input) {
  if (is_still(demuxer, input)) return {.frame_count = 1};
  AVStream& video = demuxer.video();
  double rate = av_q2d(av_guess_frame_rate(demuxer.get(), &video, nullptr));
  // Where a stream's packets show no rate, FFmpeg gives that of its clock.
  if (!std::isfinite(rate) || rate <= 0 || (demuxer.is_live() && rate >= 1000)) rate = 25;
  const double seconds =
      static_cast<double>(std::max<std::int64_t>(demuxer->duration, 0)) / AV_TIME_BASE;
  return {demuxer.is_live(), rate,
          video.nb_frames > 0 ? video.nb_frames : std::llround(seconds * rate)};
}

class FfmpegSource final : public CuttableSource {
 public:
  FfmpegSource(const std::string& input, const Decoding& decoding)
      : input_(input),
        demuxer_(input, decoding.stop),
        info_(info_of(demuxer_, input)),
        keeps_damage_(info_.live || decoding.options.damaged == Damaged::keep),
        maker_(demuxer_, info_.frame_rate == 0, decoding.planes) {
    if (!demuxer_.is_file()) return;
    shortfall_ = container_shortfall(input);
    if (!shortfall_.empty() && !keeps_damage_)
      throw InputError(shortfall_ + "; " + DamageLog::advice);
  }

  /// The two decoders hide damage in different ways, so only software keeps it.
  bool suits_gpu(Decoder choice) const {
    return !keeps_damage_ && maker_.is_upright() &&
           nvdec::suits(stream_, info_.frame_count, choice);
  }

  void convert_on(DeviceDecoders& gpu) { maker_.convert_on(gpu); }

  void start_in_software() {
    decoder_ = ffmpeg::open_decoder(stream_, [&](AVCodecContext& decoder) {
      // Threads make the repair of a damaged picture vary, and each of them holds a frame back.
      if (demuxer_.is_pipe()) decoder.thread_type = FF_THREAD_SLICE;
      if (keeps_damage_)
        decoder.thread_count =
            info_.live ? std::clamp(static_cast<int>(info_.frame_rate / 8), 1, 4) : 1;
    });
  }

  /// Only a decoded frame shows that the GPU can do it. After false, this source is of no more use.
  bool start_on_gpu(DeviceDecoders& gpu, bool is_part) {
    try {
      gpu_ = gpu.open_video_context(is_part);
      // A second thread parses the next frame while the GPU decodes this one, but cannot be paused.
      decoder_ = nvdec::open_decoder(stream_, *gpu_, is_part ? 1 : 2);
      position_ = Position::probing;
      if (!decoder_ || !decode() || picture_->format != AV_PIX_FMT_CUDA || !maker_.is_upright())
        return false;
      position_ = Position::decoded;
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  SourceInfo info() const override { return info_; }
  void cancel() override { demuxer_.cancel(); }

  std::vector<Diagnostic> diagnostics() const override {
    Warnings all = warnings_;
    all.add_all(maker_.warnings().list());
    all.add_all(damage_.warnings());
    if (packets_.timeline().has_leapt())
      all.add(codes::converted, fmt::format("gaps of over {} s in the time stamps are closed",
                                            Timeline::leap_seconds));
    if (packets_.has_gap_at_join())
      all.add(codes::damaged, "frames are missing where the stream was joined or interrupted");
    return all.list();
  }

  bool seek(std::int64_t index) override {
    // Frames that damage has cost would spoil the count.
    if (!demuxer_.is_file() || keeps_damage_ || (!has_begun_ && !decode()) || !first_stamp_)
      return false;
    if (!stamps_) stamps_.emplace(input_, *first_stamp_);
    const std::optional<std::int64_t> stamp = stamps_->of(index);
    next_index_ = index;
    position_ = Position::seeking;
    if (!stamp) {
      position_ = Position::past_end;
      return stamps_->ends_before(index);
    }
    // Some containers land after the time that they are asked for.
    for (const int seconds : {0, 1, 4, 16}) {
      const std::int64_t from = *stamp - av_rescale_q(seconds, {1, 1}, stream_.time_base);
      if (decode_up_to(*stamp, from) && packets_.landed_at() <= stamps_->position()) {
        position_ = Position::decoded;
        return true;
      }
    }
    return false;
  }

  std::optional<std::int64_t> first_stamp() override {
    if (!has_begun_ && decode()) position_ = Position::decoded;
    return first_stamp_;
  }

  bool enter(const Cut& cut) override {
    if (!first_stamp() || !packets_.go_to(cut)) return false;
    // A flush would restart the GPU's H.264 decoder, which forgets its state at a cut anyway.
    if (!gpu_ || decoder_->codec_id != AV_CODEC_ID_H264 || is_draining_ ||
        after_draining_ != nullptr)
      avcodec_flush_buffers(decoder_.get());
    after_draining_ = nullptr;
    is_draining_ = false;
    position_ = Position::entering;
    next_index_ = cut.index;
    constexpr int max_stale_frames = 64;
    for (int stale = 0; stale < max_stale_frames && decode(); ++stale) {
      if (picture_->best_effort_timestamp != cut.stamp) continue;
      position_ = Position::decoded;
      return true;
    }
    return false;
  }

  bool has_reached(const Cut& cut) const override {
    return time_ == seconds_since_first(cut.stamp) && maker_.is_turned_as_first();
  }

  bool read(Frame& frame, ImageAllocator& allocator) override {
    if (position_ == Position::past_end) return false;
    damage_.reach(next_index_, time_);
    if (std::exchange(position_, Position::reading) != Position::decoded && !decode()) return end();
    advance_time();
    const double duration = picture_duration();
    frame = maker_.make(*picture_, gpu_.get(), allocator);
    // The GPU's decoder has only a few surfaces.
    av_frame_unref(picture_.get());
    frame.index = next_index_++;
    frame.time = time_;
    frame.duration = duration;
    return true;
  }

 private:
  enum class Position { reading, probing, seeking, entering, decoded, past_end };

  bool end() {
    // A playlist says when it is over, while any other stream just stops.
    if (info_.live && !(demuxer_.is_format("hls") && packets_.has_ended_cleanly()))
      throw InputError("the source has stopped sending frames");
    if (next_index_ == 0 && info_.frame_rate == 0)
      throw InputError("not an image in a format that can be read");
    if (next_index_ == 0) throw InputError("no frame can be decoded");
    if (!shortfall_.empty()) damage_.report(shortfall_);
    position_ = Position::past_end;
    return false;
  }

  bool decode_up_to(std::int64_t stamp, std::int64_t from) {
    after_draining_ = nullptr;
    if (!packets_.seek(from)) return false;
    avcodec_flush_buffers(decoder_.get());
    is_draining_ = false;
    sought_ = stamp;
    // Frames before a key frame may lack their references, and still be given out.
    bool is_whole = false;
    try {
      while (decode()) {
        is_whole = is_whole || ffmpeg::is_key_frame(*picture_);
        if (picture_->best_effort_timestamp >= stamp)
          return is_whole && picture_->best_effort_timestamp == stamp;
      }
    } catch (const InputError&) {
      // Reading up to there will report it in its place.
    }
    return false;
  }

  bool decode() {
    for (;;) {
      const int status = avcodec_receive_frame(decoder_.get(), picture_.get());
      if (status == AVERROR_EOF && after_draining_ != nullptr) {
        avcodec_flush_buffers(decoder_.get());
        feed();
        continue;
      }
      if (status == AVERROR_EOF || (status == AVERROR(EAGAIN) && is_draining_)) return false;
      if (status == AVERROR(EAGAIN)) {
        feed();
      } else if (status < 0) {
        on_damage(ffmpeg::error_text(status));
      } else if (is_usable()) {
        if (!std::exchange(has_begun_, true)) begin();
        return true;
      }
    }
  }

  bool is_usable() {
    if (picture_->decode_error_flags == 0 && (picture_->flags & AV_FRAME_FLAG_CORRUPT) == 0)
      return true;
    // A key frame needs no other, so its flaws are its own.
    const bool is_loss = !tolerates_loss() || (!is_moving() && ffmpeg::is_key_frame(*picture_));
    if (is_loss) damage_.report("part of the picture is missing");
    return is_loss;
  }

  void feed() {
    // A cut is met exactly, and the decoder's threads read well beyond it before they answer.
    const bool tolerates_packets = tolerates_loss() && position_ != Position::entering;
    const AVPacket* packet = after_draining_ != nullptr ? std::exchange(after_draining_, nullptr)
                                                        : packets_.next(tolerates_packets);
    is_draining_ = packet == nullptr;
    if (packet != nullptr && size_watch_.sees_change(*packet))
      after_draining_ = std::exchange(packet, nullptr);
    // A seek skips frames that no other needs. HEVC's may still serve a higher temporal layer.
    const bool is_passed = position_ == Position::seeking && packet != nullptr &&
                           decoder_->codec_id == AV_CODEC_ID_H264 &&
                           packet->pts != AV_NOPTS_VALUE && packet->pts < sought_ &&
                           stream_.codecpar->field_order == AV_FIELD_PROGRESSIVE;
    decoder_->skip_frame = is_passed ? AVDISCARD_NONREF : AVDISCARD_DEFAULT;
    const int status = avcodec_send_packet(decoder_.get(), packet);
    if (status < 0) on_damage(ffmpeg::error_text(status));
  }

  /// A recording may start between key frames, so what comes before the first whole frame is no
  /// damage. But on the GPU, the cause may be the decoder rather than the file.
  bool tolerates_loss() const {
    return position_ != Position::probing && (!has_begun_ || is_moving());
  }

  bool is_moving() const {
    return position_ == Position::seeking || position_ == Position::entering;
  }

  void on_damage(const std::string& cause) {
    if (!tolerates_loss()) damage_.report(cause);
  }

  void begin() {
    maker_.begin(*picture_);
    if (picture_->best_effort_timestamp == AV_NOPTS_VALUE) return;
    first_stamp_ = picture_->best_effort_timestamp;
    const std::int64_t meant = packets_.first_stamp().value_or(AV_NOPTS_VALUE);
    if (info_.live || meant == AV_NOPTS_VALUE || meant >= picture_->best_effort_timestamp) return;
    warnings_.add(
        codes::damaged,
        fmt::format("the first {:.2f} s cannot be decoded, since their key frame is missing",
                    -seconds_since_first(meant)));
  }

  double seconds_since_first(std::int64_t stamp) const {
    return static_cast<double>(stamp - first_stamp_.value_or(stamp)) * stream_.time_base.num /
           stream_.time_base.den;
  }

  /// Matroska, and MP4 with reordering, show a long last frame only in the file's duration.
  double picture_duration() {
    const double unit = av_q2d(stream_.time_base);
    const double own = static_cast<double>(ffmpeg::duration_of(*picture_)) * unit;
    const bool is_mp4 = av_match_name("mp4", demuxer_->iformat->name) != 0;
    const std::int64_t stamp = picture_->best_effort_timestamp;
    if (stamp != packets_.timeline().last_shown() || demuxer_->nb_streams > 1 ||
        demuxer_.is_pipe() || (!is_mp4 && av_match_name("webm", demuxer_->iformat->name) == 0) ||
        demuxer_->duration <= 0 || !shortfall_.empty() || !damage_.warnings().empty())
      return own;
    if (!is_draining_ && after_draining_ == nullptr) feed();
    if (!is_draining_) return own;
    const std::int64_t start_us = is_mp4 ? std::max<std::int64_t>(demuxer_->start_time, 0) : 0;
    const double rest = static_cast<double>(start_us + demuxer_->duration) / AV_TIME_BASE -
                        static_cast<double>(stamp) * unit;
    return rest > 2 * own + 0.002 ? rest : own;
  }

  void advance_time() {
    const std::int64_t stamp = picture_->best_effort_timestamp;
    if (stamp != AV_NOPTS_VALUE) {
      if (!first_stamp_)
        first_stamp_ =
            stamp - std::llround(next_index_ / info_.frame_rate / av_q2d(stream_.time_base));
      time_ = seconds_since_first(stamp);
    } else if (next_index_ > 0) {
      time_ += 1 / info_.frame_rate;
    }
  }

  std::string input_;
  ffmpeg::Demuxer demuxer_;
  const AVStream& stream_ = demuxer_.video();
  SourceInfo info_;
  bool keeps_damage_;
  DamageLog damage_{keeps_damage_};
  std::string shortfall_;
  Warnings warnings_;
  VideoPackets packets_{demuxer_, damage_};
  std::unique_ptr<VideoContext> gpu_;  ///< This is null unless `decoder_` is on the GPU.
  ffmpeg::Codec decoder_;
  ffmpeg::Buffer picture_{ffmpeg::allocated(av_frame_alloc())};
  FrameMaker maker_;
  Position position_ = Position::reading;
  bool has_begun_ = false;
  bool is_draining_ = false;
  const AVPacket* after_draining_ = nullptr;
  SizeWatch size_watch_{*stream_.codecpar};
  std::int64_t next_index_ = 0;
  std::int64_t sought_ = 0;
  std::optional<std::int64_t> first_stamp_;
  double time_ = 0;
  std::optional<FrameStamps> stamps_;
};

std::unique_ptr<FfmpegSource> open_file(const std::filesystem::path& path, const Decoding& decoding,
                                        bool is_part) {
  auto source = std::make_unique<FfmpegSource>(path, decoding);
  if (decoding.on_gpu && source->suits_gpu(decoding.options.decoder)) {
    if (source->start_on_gpu(*decoding.on_gpu, is_part)) return source;
    source = std::make_unique<FfmpegSource>(path, decoding);
  }
  if (decoding.on_gpu && decoding.converts_on_gpu) source->convert_on(*decoding.on_gpu);
  source->start_in_software();
  return source;
}

}  // namespace

std::unique_ptr<Source> open_video(const std::filesystem::path& path, const Decoding& decoding) {
  // One software decoder already takes all the cores.
  if (decoding.decoders > 1 &&
      (!decoding.on_gpu || FfmpegSource(path, decoding).suits_gpu(decoding.options.decoder))) {
    if (std::unique_ptr<Source> parts = read_parts_in_turn(path, decoding)) return parts;
  }
  return open_file(path, decoding, false);
}

std::unique_ptr<CuttableSource> open_cuttable(const std::filesystem::path& path,
                                              const Decoding& decoding) {
  return open_file(path, decoding, true);
}

std::unique_ptr<Source> open_stream(const std::string& url, const Decoding& decoding) {
  auto source = std::make_unique<FfmpegSource>(url, decoding);
  if (decoding.on_gpu && decoding.converts_on_gpu && kind_of(url) == InputKind::pipe)
    source->convert_on(*decoding.on_gpu);
  source->start_in_software();
  return source;
}

}  // namespace fourcorner::io
