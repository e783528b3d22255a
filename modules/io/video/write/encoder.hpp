#pragma once

#include <fmt/format.h>

#include <cmath>
#include <deque>
#include <map>
#include <optional>

#include "io/file_tags.hpp"
#include "io/sinks.hpp"
#include "io/video/complaints.hpp"
#include "io/video/write/encoder_choice.hpp"
#include "io/video/write/from_pixels.hpp"
#include "io/video/write/muxer.hpp"

namespace fourcorner::io {

/// No encoder holds back this many frames.
inline constexpr std::size_t remembered_stamps = 4096;

inline bool codes_fields(AVCodecID codec) {
  return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_MPEG2VIDEO ||
         codec == AV_CODEC_ID_MPEG4 || codec == AV_CODEC_ID_PRORES || codec == AV_CODEC_ID_DNXHD;
}

/// Turns frames into packets, each with its frame's own time and duration. Failures are the file's.
class VideoEncoder {
 public:
  using Use = std::function<void(AVPacket&)>;

  /// Only the size and the type of `first` matter.
  VideoEncoder(const Output& file, const VideoSettings& settings, const cv::Mat& first,
               const ImageInfo& info, Warnings& warnings)
      : file_(file),
        settings_(settings),
        warnings_(warnings),
        time_base_(picture_time_base(settings.frame_rate)) {
    const AVCodec& codec = encoder_for(settings.encoding, file);
    is_ffv1_ = codec.id == AV_CODEC_ID_FFV1;
    counts_frames_ = !is_ffv1_ && std::string_view(codec.name) != "libx264";
    open_best(codec, first, info);
    picture_ = ffmpeg::make_picture(encoder_->pix_fmt, first.size());
    picture_->sample_aspect_ratio = encoder_->sample_aspect_ratio;
    picture_->quality = encoder_->global_quality;
    picture_->color_primaries = encoder_->color_primaries;
    picture_->color_trc = encoder_->color_trc;
    picture_->colorspace = encoder_->colorspace;
    picture_->color_range = encoder_->color_range;
  }

  const AVCodecContext& context() const { return *encoder_; }
  std::int64_t frames() const { return frames_; }
  /// Returns when the last frame ends, in seconds.
  double end_time() const { return end_time_; }

  void take(const cv::Mat& image, const ImageInfo& info) {
    filler_->fill(image, info, prepare(image.size(), image.type(), info), *picture_);
  }

  void take(const DeviceImage& image, DeviceEncoders& gpu, const ImageInfo& info) {
    filler_->fill(image, gpu, info, prepare(image.size, image.type, info), *picture_);
  }

  /// Encodes the frame last taken. Packets may come later, and in another order.
  void encode(FrameTime time, const Use& use) {
    set_time(time);
    send(picture_.get(), use);
  }

  void finish(const Use& use) {
    send(nullptr, use);
    release_held(use);
  }

 private:
  /// FFmpeg offers fields and deep colour for every card, and only trying shows which this one has.
  void open_best(const AVCodec& codec, const cv::Mat& first, const ImageInfo& info) {
    std::vector<std::pair<int, bool>> modes{{first.depth(), true}};
    if (traits_of(codec, settings_.encoding).is_hardware) {
      const bool has_fields = info.field_order != FieldOrder::progressive;
      const bool may_cut = first.depth() != CV_8U && !settings_.encoding.lossless;
      if (has_fields) modes.emplace_back(first.depth(), false);
      if (may_cut) modes.emplace_back(CV_8U, true);
      if (has_fields && may_cut) modes.emplace_back(CV_8U, false);
    }
    std::string failure;
    for (const auto& [depth, keeps_fields] : modes) {
      configure(codec, {first.size(), CV_MAKETYPE(depth, first.channels()), first.data}, info,
                keeps_fields);
      ffmpeg::Complaints complaints;
      const int status = avcodec_open2(encoder_.get(), &codec, nullptr);
      if (status >= 0) return;
      failure = complaints.text().empty() ? ffmpeg::error_text(status) : complaints.text();
    }
    file_.fail(fmt::format(
        "the encoder {} cannot start on {}x{} {}, with its options and on this machine: {}",
        codec.name, first.cols, first.rows, av_get_pix_fmt_name(encoder_->pix_fmt), failure));
  }

  void configure(const AVCodec& codec, const cv::Mat& first, const ImageInfo& info,
                 bool keeps_fields) {
    encoder_ = ffmpeg::quiet_codec(codec);
    encoder_->width = first.cols;
    encoder_->height = first.rows;
    encoder_->framerate = av_d2q(settings_.frame_rate, counts_frames_ ? UINT16_MAX : 1 << 20);
    encoder_->time_base = counts_frames_ ? av_inv_q(encoder_->framerate) : time_base_;
    encoder_->sample_aspect_ratio = {info.pixel_aspect.width, info.pixel_aspect.height};
    encoder_->flags |=
        (settings_.repeats_header ? 0 : AV_CODEC_FLAG_GLOBAL_HEADER) | AV_CODEC_FLAG_BITEXACT;
    // Matroska states the field order for any codec.
    const bool is_mp4 = traits_of(codec, settings_.encoding).fits_mp4;
    has_fields_ = keeps_fields && info.field_order != FieldOrder::progressive &&
                  (codes_fields(codec.id) ? first.rows % 2 == 0 : !is_mp4);
    ImageInfo kept = info;
    if (has_fields_) {
      encoder_->field_order = info.field_order == FieldOrder::top_first ? AV_FIELD_TT : AV_FIELD_BB;
      if (codes_fields(codec.id))
        encoder_->flags |= AV_CODEC_FLAG_INTERLACED_DCT | AV_CODEC_FLAG_INTERLACED_ME;
    } else {
      kept.field_order = FieldOrder::progressive;
    }
    encoder_->pix_fmt = choose_pixel_format(codec, settings_.encoding, first, kept);
    if (settings_.encoding.lossless && !holds_all_of(encoder_->pix_fmt, first, kept)) {
      file_.fail(fmt::format("{} would turn these frames into {}, which is not lossless",
                             codec.name, av_get_pix_fmt_name(encoder_->pix_fmt)));
    }
    describe_colors(info);
    takes_captions_ = av_opt_set(encoder_.get(), "a53cc", "1", AV_OPT_SEARCH_CHILDREN) >= 0;
    set_encoder_options(*encoder_, settings_);
  }

  void describe_colors(const ImageInfo& info) {
    encoder_->color_primaries = static_cast<AVColorPrimaries>(info.color.primaries);
    encoder_->color_trc = static_cast<AVColorTransferCharacteristic>(info.color.transfer);
    const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(encoder_->pix_fmt);
    ColorTags color{.matrix = AVCOL_SPC_BT709};
    if (layout.nb_components >= 3 && (layout.flags & AV_PIX_FMT_FLAG_RGB) == 0) {
      if (info.color.matrix != ColorTags::unspecified) color = info.color;
      if (std::string_view(layout.name).starts_with("yuvj")) color.full_range = true;
      encoder_->colorspace = static_cast<AVColorSpace>(color.matrix);
      encoder_->color_range = color.full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
      if (info.chroma)
        encoder_->chroma_sample_location = static_cast<AVChromaLocation>(info.chroma->location);
      color.has_headroom = !color.full_range;
    } else if (layout.nb_components < 3) {
      color.has_headroom = info.color.has_headroom;
      if (info.color.has_headroom) encoder_->color_range = AVCOL_RANGE_MPEG;
      if (info.color.full_range) encoder_->color_range = AVCOL_RANGE_JPEG;
    }
    filler_.emplace(color);
  }

  /// Returns whether the frame is to be treated as two fields.
  bool prepare(cv::Size size, int type, const ImageInfo& info) {
    if (size.width != encoder_->width || size.height != encoder_->height) {
      file_.fail(fmt::format("the frame size changes from {}x{} to {}x{}", encoder_->width,
                             encoder_->height, size.width, size.height));
    }
    warn_of_losses(type, info);
    ffmpeg::check(av_frame_make_writable(picture_.get()), file_);
    add_captions(tags_of(info).captions);
    const FieldOrder order = has_fields_ || is_ffv1_ ? info.field_order : FieldOrder::progressive;
    ffmpeg::set_field_order(*picture_, order);
    return order != FieldOrder::progressive;
  }

  void add_captions(const std::string& captions) {
    av_frame_remove_side_data(picture_.get(), AV_FRAME_DATA_A53_CC);
    if (captions.empty()) return;
    if (!takes_captions_) return warnings_.left_behind("closed captions, which H.264 keeps");
    const AVFrameSideData* const side = ffmpeg::allocated(
        av_frame_new_side_data(picture_.get(), AV_FRAME_DATA_A53_CC, captions.size()));
    std::copy(captions.begin(), captions.end(), side->data);
  }

  void warn_of_losses(int type, const ImageInfo& info) {
    const AVPixFmtDescriptor& kept = *av_pix_fmt_desc_get(encoder_->pix_fmt);
    const int bits = CV_MAT_DEPTH(type) == CV_8U ? 8 : info.bits > 0 ? info.bits : 16;
    if (bits > kept.comp[0].depth) {
      warnings_.add(codes::converted,
                    fmt::format("{} bits are cut to {}{}", bits, kept.comp[0].depth,
                                is_ffv1_ ? ", as in the first frame"
                                         : "; `output.video: lossless` keeps every count"));
    }
    if ((info.chroma || CV_MAT_CN(type) > 1) && kept.nb_components == 1)
      warnings_.left_behind("the colour of later frames, since the first is grey");
    if (info.field_order != FieldOrder::progressive && !has_fields_ && !is_ffv1_)
      warnings_.left_behind("the field order; `output.video: lossless` keeps it");
  }

  void set_time(FrameTime time) {
    const auto ticks = [&](double seconds) { return std::llround(seconds * time_base_.den); };
    const bool is_first = frames_ == 0;
    const std::int64_t before = is_first ? 0 : stamps_.back();
    // Encoders need times that rise.
    const std::int64_t stamp =
        is_first ? ticks(time.start) : std::max<std::int64_t>(ticks(time.start), before + 1);
    if (const auto last = durations_.find(before); last != durations_.end())
      last->second = stamp - before;
    const double duration = time.duration > 0 ? time.duration : 1 / settings_.frame_rate;
    // MP4 gives durations in decoding order, so a long-lasting frame must not be reordered.
    const bool stands = duration > 0.5 && !is_first && ticks(duration) > 2 * (stamp - before);
    picture_->pict_type = stands ? AV_PICTURE_TYPE_I : AV_PICTURE_TYPE_NONE;
    is_slow_ = !is_first && stamp - before > ticks(0.4);
    picture_->pts = counts_frames_ ? frames_ : stamp;
    ++frames_;
    stamps_.push_back(stamp);
    if (stamps_.size() > remembered_stamps) stamps_.pop_front();
    durations_[stamp] = std::max<std::int64_t>(ticks(duration), 1);
    end_time_ = time.start + duration;
  }

  void send(const AVFrame* picture, const Use& use) {
    ffmpeg::encode(*encoder_, picture, file_, [&](AVPacket& packet) {
      if (packet.size == 0) return;
      release_held(use);
      av_packet_move_ref(held_.get(), &packet);
      if (counts_frames_) {
        held_->pts = stamp_of_count(held_->pts);
        held_->dts = stamp_of_count(held_->dts);
      }
      // A packet waits for the next, so that its duration is known. A recording must not wait long.
      if (settings_.is_stream || (settings_.is_recording && is_slow_)) release_held(use);
    });
  }

  /// Decoding times start before the first frame.
  std::int64_t stamp_of_count(std::int64_t count) const {
    if (count == AV_NOPTS_VALUE) return count;
    const std::int64_t place = count - (frames_ - std::ssize(stamps_));
    const std::int64_t known = std::clamp<std::int64_t>(place, 0, std::ssize(stamps_) - 1);
    return stamps_[known] + av_rescale_q(place - known, encoder_->time_base, time_base_);
  }

  void release_held(const Use& use) {
    if (held_->data == nullptr) return;
    held_->duration = durations_[held_->pts];
    durations_.erase(held_->pts);
    use(*held_);
    av_packet_unref(held_.get());
  }

  const Output& file_;
  const VideoSettings& settings_;
  Warnings& warnings_;
  AVRational time_base_;
  ffmpeg::Codec encoder_;
  bool is_ffv1_ = false;
  bool has_fields_ = false;
  bool takes_captions_ = false;
  bool is_slow_ = false;
  /// Most encoders take their unit of time for a frame's length, so they are given frame numbers.
  bool counts_frames_ = false;
  std::optional<PictureFiller> filler_;
  ffmpeg::Buffer picture_;
  ffmpeg::Packet held_{ffmpeg::allocated(av_packet_alloc())};
  /// Each frame that is still in the encoder has its duration here, under its stamp.
  std::map<std::int64_t, std::int64_t> durations_;
  std::deque<std::int64_t> stamps_;  ///< Only the latest stamps are kept.
  std::int64_t frames_ = 0;
  double end_time_ = 0;
};

}  // namespace fourcorner::io
