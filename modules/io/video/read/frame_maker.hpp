#pragma once

#include <cstring>

#include "core/frame_rules.hpp"
#include "core/messages.hpp"
#include "io/image/orientation.hpp"
#include "io/video/read/demuxer.hpp"
#include "io/video/read/nvdec.hpp"
#include "io/video/read/to_pixels.hpp"
#include "io/video/same_size.hpp"

namespace fourcorner::io {

inline std::string_view side_data_of(const AVFrame& picture, AVFrameSideDataType type) {
  const AVFrameSideData* side = av_frame_get_side_data(&picture, type);
  return side == nullptr ? "" : std::string_view(reinterpret_cast<char*>(side->data), side->size);
}

/// Converts a display matrix to an EXIF orientation.
inline int orientation_of(std::string_view bytes, int fallback) {
  std::int32_t matrix[9];
  if (bytes.size() < sizeof matrix) return fallback;
  std::memcpy(matrix, bytes.data(), sizeof matrix);
  // A stored point (x, y) shows at (a x + c y, b x + d y).
  const double a = matrix[0];
  const double b = matrix[1];
  const double c = matrix[3];
  const double d = matrix[4];
  if (std::abs(a) >= std::abs(b)) return a >= 0 ? (d >= 0 ? 1 : 4) : (d >= 0 ? 2 : 3);
  return b > 0 ? (c > 0 ? 5 : 6) : (c > 0 ? 8 : 7);
}

inline const AVPixFmtDescriptor& layout_of(const AVFrame& picture) {
  const auto format = ffmpeg::format_of(picture);
  return *av_pix_fmt_desc_get(format == AV_PIX_FMT_CUDA ? AV_PIX_FMT_NV12 : format);
}

inline ColorTags colors_of(const AVFrame& picture) {
  const auto stated = [](int number) { return number == 0 ? ColorTags::unspecified : number; };
  ColorTags color{stated(picture.color_primaries), stated(picture.color_trc)};
  const AVPixFmtDescriptor& layout = layout_of(picture);
  if (layout.nb_components < 3 && (layout.flags & AV_PIX_FMT_FLAG_PAL) == 0) {
    color.full_range = picture.color_range == AVCOL_RANGE_JPEG;
    color.has_headroom = picture.color_range == AVCOL_RANGE_MPEG;
  }
  if (layout.nb_components < 3 || (layout.flags & AV_PIX_FMT_FLAG_RGB) != 0) return color;
  color.matrix = stated(picture.colorspace);
  color.full_range = picture.color_range == AVCOL_RANGE_JPEG;
  if (color.matrix != ColorTags::unspecified) return color;
  // Players guess an unstated matrix from the size.
  const cv::Size size = ffmpeg::shown_size(picture);
  color.matrix = size.width >= 1280 || size.height > 576 ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
  return color;
}

/// Takes the field order from the container if the codec does not state it for each picture.
inline FieldOrder fields_of(const AVFrame& picture, const AVCodecParameters& video) {
  const FieldOrder own = ffmpeg::field_order_of(picture);
  if (own != FieldOrder::progressive || video.codec_id == AV_CODEC_ID_MPEG2VIDEO ||
      video.codec_id == AV_CODEC_ID_H264 || video.codec_id == AV_CODEC_ID_HEVC ||
      video.field_order <= AV_FIELD_PROGRESSIVE)
    return own;
  const bool is_top = video.field_order == AV_FIELD_TT || video.field_order == AV_FIELD_TB;
  return is_top ? FieldOrder::top_first : FieldOrder::bottom_first;
}

/// A small picture is converted before the GPU would answer. Some decoders store rows bottom up.
inline bool is_worth_uploading(const AVFrame& picture) {
  return picture.width * picture.height >= 640 * 480 && picture.linesize[0] > 0 &&
         ffmpeg::is_plain_420(picture);
}

/// Turns a video's decoded pictures into frames that are upright, of one size, and have their info.
class FrameMaker {
 public:
  /// Only a still keeps its alpha.
  FrameMaker(const ffmpeg::Demuxer& demuxer, bool is_still, VideoPlanes planes)
      : demuxer_(demuxer),
        is_still_(is_still),
        planes_(is_still ? VideoPlanes::bgr : planes),
        orientation_(orientation_of(ffmpeg::side_data_of(stream_, AV_PKT_DATA_DISPLAYMATRIX), 1)) {}

  /// Lets the GPU convert the pictures of a software decoder. Call it before `begin`.
  void convert_on(DeviceDecoders& gpu) {
    if (!is_still_) uploader_ = gpu.open_video_context(true);
  }

  /// Takes the first picture, which decides the size and more.
  void begin(AVFrame& first) {
    follow_orientation(first);
    first_orientation_ = orientation_;
    first_colors_ = colors_of(first);
    size_ = ffmpeg::shown_size(first);
    if (transposes(orientation_)) std::swap(size_.width, size_.height);
    const AVRational aspect = av_guess_sample_aspect_ratio(demuxer_.get(), &stream_, &first);
    own_aspect_ = first.sample_aspect_ratio;
    if (aspect.num > 0) aspect_ = {aspect.num, aspect.den};

    FileTags tags{.is_uploaded = uploader_ != nullptr};
    if (first.best_effort_timestamp != AV_NOPTS_VALUE) {
      tags.video_start_us =
          av_rescale_q(first.best_effort_timestamp, stream_.time_base, ffmpeg::microseconds);
    }
    tags.icc_profile = side_data_of(first, AV_FRAME_DATA_ICC_PROFILE);
    for (const auto& [of_picture, of_stream] :
         {std::pair(AV_FRAME_DATA_MASTERING_DISPLAY_METADATA,
                    AV_PKT_DATA_MASTERING_DISPLAY_METADATA),
          std::pair(AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, AV_PKT_DATA_CONTENT_LIGHT_LEVEL),
          std::pair(AV_FRAME_DATA_SPHERICAL, AV_PKT_DATA_SPHERICAL),
          std::pair(AV_FRAME_DATA_STEREO3D, AV_PKT_DATA_STEREO3D)}) {
      std::string_view data = side_data_of(first, of_picture);
      if (data.empty()) data = ffmpeg::side_data_of(stream_, of_stream);
      if (!data.empty()) tags.stream_data[of_stream] = data;
    }
    note_what_stays_behind(first, tags);
    tags_ = std::make_shared<FileTags>(std::move(tags));
  }

  bool is_upright() const { return orientation_ == 1; }
  bool is_turned_as_first() const { return orientation_ == first_orientation_; }

  /// `gpu` is null unless the decoder runs on it. Pictures that need no more work stay there.
  Frame make(AVFrame& picture, VideoContext* gpu, ImageAllocator& allocator) {
    Frame frame = convert(picture, gpu, allocator);
    if (planes_ != VideoPlanes::bgr_and_planes || !has_first_yuv(picture)) return frame;
    Frame own;
    own.info = info_of(picture);
    bring_to_host(picture, gpu);
    take_planes(picture, VideoPlanes::luma_and_chroma, orientation_, unpacker_, allocator, own);
    fit_to_first(own, allocator);
    const auto all = std::make_shared<Chroma>(*own.info.chroma);
    all->luma = own.image;
    frame.info.chroma = all;
    return frame;
  }

  const Warnings& warnings() const { return warnings_; }

 private:
  /// A result has one kind of YUV, so frames that change to another must be converted.
  bool has_first_yuv(const AVFrame& picture) const {
    const ColorTags color = colors_of(picture);
    return has_own_planes(layout_of(picture)) && color.matrix == first_colors_.matrix &&
           color.full_range == first_colors_.full_range;
  }

  static void bring_to_host(AVFrame& picture, const VideoContext* gpu) {
    if (picture.format == AV_PIX_FMT_CUDA) nvdec::download(picture);
    if (gpu != nullptr) av_frame_apply_cropping(&picture, AV_FRAME_CROP_UNALIGNED);
  }

  void fit_to_first(Frame& frame, ImageAllocator& allocator) {
    turn_upright(frame, orientation_, allocator);
    scale_to_first(frame, size_, allocator, warnings_);
  }

  Frame convert(AVFrame& picture, VideoContext* gpu, ImageAllocator& allocator) {
    check_frame_size(picture.width, picture.height);
    follow_orientation(picture);
    Frame frame;
    frame.info = info_of(picture);
    const AVRational aspect = picture.sample_aspect_ratio;
    if (aspect.num > 0 && own_aspect_.num > 0 && av_cmp_q(aspect, own_aspect_) != 0 &&
        ffmpeg::shown_size(picture) == size_)
      warnings_.left_behind(
          fmt::format("a change of the pixel aspect to {}:{}", aspect.num, aspect.den));
    const bool keeps_planes = planes_ >= VideoPlanes::luma && has_first_yuv(picture);
    const bool stays_as_it_is = is_upright() && ffmpeg::shown_size(picture) == size_;
    if (uploader_ && !keeps_planes && stays_as_it_is && is_worth_uploading(picture)) {
      frame.device_image =
          uploader_->upload_as_bgr(ffmpeg::planes_of(picture), matrix_of(frame.info.color),
                                   frame.info.field_order != FieldOrder::progressive);
      return frame;
    }
    if (picture.format == AV_PIX_FMT_CUDA && stays_as_it_is) {
      const auto chroma =
          keeps_planes && planes_ == VideoPlanes::luma_and_chroma
              ? std::make_shared<Chroma>(Chroma{.location = picture.chroma_location})
              : nullptr;
      const Nv12Picture nv12 = nvdec::planes_of(picture, frame.info);
      frame.device_image =
          keeps_planes ? gpu->to_luma(nv12, chroma ? &chroma->planes : nullptr) : gpu->to_bgr(nv12);
      frame.info.chroma = chroma;
      return frame;
    }
    bring_to_host(picture, gpu);
    if (keeps_planes) {
      take_planes(picture, planes_, orientation_, unpacker_, allocator, frame);
    } else {
      frame.image = to_grey_or_bgr(picture, frame.info, is_still_ && has_transparency(picture),
                                   converter_, allocator);
    }
    fit_to_first(frame, allocator);
    return frame;
  }

  ImageInfo info_of(const AVFrame& picture) const {
    ImageInfo info;
    info.bits = layout_of(picture).comp[0].depth;
    info.pixel_aspect = aspect_;
    info.field_order = fields_of(picture, *stream_.codecpar);
    info.color = colors_of(picture);
    if (planes_ == VideoPlanes::bgr_with_headroom && info.color.matrix != ColorTags::unspecified)
      info.color.has_headroom = !info.color.full_range;
    info.tags = tags_;
    if (const auto captions = side_data_of(picture, AV_FRAME_DATA_A53_CC); !captions.empty()) {
      const auto own = std::make_shared<FileTags>(*tags_);
      own->captions = captions;
      info.tags = own;
    }
    return info;
  }

  /// A stream states its orientation only now and then, and each statement holds until the next.
  void follow_orientation(const AVFrame& picture) {
    orientation_ = orientation_of(side_data_of(picture, AV_FRAME_DATA_DISPLAYMATRIX), orientation_);
  }

  void note_what_stays_behind(const AVFrame& picture, FileTags& tags) const {
    const auto note = [&](bool is_there, const char* what) {
      if (is_there) tags.warnings.left_behind(what);
    };
    const AVCodecID codec = stream_.codecpar->codec_id;
    note(is_still_ && codec != AV_CODEC_ID_GIF && codec != AV_CODEC_ID_TARGA &&
             codec != AV_CODEC_ID_QOI,
         unread_tags);
    note((!is_still_ && has_transparency(picture)) ||
             av_dict_get(stream_.metadata, "alpha_mode", nullptr, 0) != nullptr,
         "the video's alpha");
    note(!is_still_ && !tags.icc_profile.empty(), "the video's ICC profile");
    note(!side_data_of(picture, AV_FRAME_DATA_DYNAMIC_HDR_PLUS).empty(), "HDR10+ data");
    note(!ffmpeg::side_data_of(stream_, AV_PKT_DATA_DOVI_CONF).empty(), "Dolby Vision data");
    note(transposes(orientation_) &&
             fields_of(picture, *stream_.codecpar) != FieldOrder::progressive,
         "the field order, since the frames are turned on their side");
    note((demuxer_.is_live() || demuxer_.is_pipe()) &&
             av_find_best_stream(demuxer_.get(), AVMEDIA_TYPE_AUDIO, -1, -1, nullptr, 0) >= 0,
         "the live stream's sound");
  }

  const ffmpeg::Demuxer& demuxer_;
  AVStream& stream_ = demuxer_.video();
  bool is_still_;
  VideoPlanes planes_;
  ffmpeg::Converter converter_;
  std::unique_ptr<VideoContext> uploader_;
  ffmpeg::Converter unpacker_;
  int orientation_;
  int first_orientation_ = 1;
  ColorTags first_colors_;
  cv::Size size_;
  PixelAspect aspect_;
  AVRational own_aspect_{0, 1};  ///< The container may overrule this aspect of the first picture.
  std::shared_ptr<const FileTags> tags_;
  Warnings warnings_;
};

}  // namespace fourcorner::io
