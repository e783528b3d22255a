#include "io/video/write/encoder_choice.hpp"

#include <fmt/format.h>

#include <opencv2/core/utility.hpp>

#include "io/video/write/from_pixels.hpp"

namespace fourcorner::io {
namespace {

constexpr const char* pixel_format_key = "pix_fmt";
/// Most encoders' pixels depend on the number of threads, so that must not follow the machine.
constexpr int fixed_threads = 8;

std::string name_of(const VideoEncoding& encoding) {
  if (!encoding.codec.empty()) return encoding.codec;
  return encoding.lossless ? "ffv1" : "libx264";
}

std::string option_or(const VideoEncoding& encoding, const char* key, const char* fallback) {
  const auto found = encoding.options.find(key);
  return found == encoding.options.end() ? fallback : found->second;
}

/// Returns the pixel formats that the encoder takes, or null if it takes any.
const AVPixelFormat* formats_of(const AVCodec& codec) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
  const void* formats = nullptr;
  avcodec_get_supported_config(nullptr, &codec, AV_CODEC_CONFIG_PIX_FORMAT, 0, &formats, nullptr);
  return static_cast<const AVPixelFormat*>(formats);
#else
  return codec.pix_fmts;
#endif
}

bool takes(const AVCodec& codec, AVPixelFormat format) {
  const AVPixelFormat* each = formats_of(codec);
  while (each != nullptr && *each != format && *each != AV_PIX_FMT_NONE) ++each;
  return format != AV_PIX_FMT_NONE && (each == nullptr || *each == format);
}

void set_users_options(AVCodecContext& encoder, const VideoEncoding& encoding) {
  for (const auto& [key, value] : encoding.options) {
    const bool is_format = key == pixel_format_key;
    if (is_format && takes(*encoder.codec, av_get_pix_fmt(value.c_str()))) continue;
    const int status =
        is_format ? AVERROR(EINVAL)
                  : av_opt_set(&encoder, key.c_str(), value.c_str(), AV_OPT_SEARCH_CHILDREN);
    if (status >= 0) continue;
    throw SettingsError(
        "output.codec_options." + key,
        fmt::format("{0} {1}; `ffmpeg -h encoder={0}` lists what it takes", encoder.codec->name,
                    status == AVERROR_OPTION_NOT_FOUND ? "has no such option"
                                                       : "does not take '" + value + "'"));
  }
}

/// Our x264-params come first, so the user's overrule them.
void set_up_x264(AVCodecContext& encoder, const VideoSettings& settings, VideoEncoding& encoding) {
  // These parameters keep the pixels independent of the processor and the number of threads, which
  // must also be above one.
  std::string parameters = "cpu-independent=1";
  if (settings.is_recording) {
    av_opt_set(encoder.priv_data, "tune", "zerolatency", 0);
  } else {
    parameters += ":mvrange-thread=64:lookahead-threads=4";
    // A bit rate is steered by the frames that are finished, which no parameter mends.
    if (!encoding.options.contains("b") && !encoding.options.contains("maxrate"))
      encoder.thread_count =
          std::clamp(3 * cv::getNumberOfCPUs() / 2, 2, settings.is_part ? 8 : 24);
  }
  if (encoder.field_order == AV_FIELD_BB) parameters += ":bff=1";
  if (encoding.options.contains("x264-params")) parameters += ":" + encoding.options["x264-params"];
  encoding.options["x264-params"] = parameters;
  av_opt_set(encoder.priv_data, "preset", "veryfast", 0);
  if (!encoding.options.contains("b") && !encoding.options.contains("qp"))
    av_opt_set(encoder.priv_data, "crf", "17", 0);
}

/// Version 3 has checksums, and slices that run in parallel, but needs room for them. Its last
/// slice can miss the edge of the chroma where that does not divide evenly.
void set_up_ffv1(AVCodecContext& encoder) {
  encoder.thread_count = 0;
  encoder.gop_size = 1;
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(encoder.pix_fmt);
  const int side = std::min(encoder.width, encoder.height);
  const bool divides = encoder.width % (1 << layout.log2_chroma_w) == 0 &&
                       encoder.height % (1 << layout.log2_chroma_h) == 0;
  encoder.level = side >= 64 && divides ? 3 : 1;
  if (side >= 480 && divides) encoder.slices = encoder.width * encoder.height > 1000000 ? 30 : 16;
}

/// Only YUV holds what is whiter than white.
AVPixelFormat exact_format(const cv::Mat& first, const ImageInfo& info) {
  const AVPixelFormat yuv = ffmpeg::planar_format(0, 0, std::max(info.bits, 8));
  return info.color.has_headroom && first.channels() == 3 && yuv != AV_PIX_FMT_NONE
             ? yuv
             : own_format(first, info);
}

/// Throws SettingsError if the encoder has no such mode, or the user's options would undo it.
void make_lossless(const AVCodec& codec, VideoEncoding& encoding) {
  const int props = avcodec_descriptor_get(codec.id)->props;
  if ((props & AV_CODEC_PROP_LOSSLESS) != 0 && (props & AV_CODEC_PROP_LOSSY) == 0) return;
  static const std::map<std::string_view, std::pair<std::string, std::string>> modes{
      {"libx264", {"qp", "0"}},
      {"libx264rgb", {"qp", "0"}},
      {"libx265", {"x265-params", "lossless=1"}},
      {"libvpx-vp9", {"lossless", "1"}},
      {"h264_nvenc", {"tune", "lossless"}},
      {"hevc_nvenc", {"tune", "lossless"}}};
  if (!modes.contains(codec.name)) {
    throw SettingsError("output.codec", fmt::format("{} cannot be lossless; take another codec, or "
                                                    "leave out `video: lossless`",
                                                    codec.name));
  }
  const auto& [mode, value] = modes.at(codec.name);
  for (const auto& [key, given] : encoding.options) {
    const bool is_harmless = key == pixel_format_key || key == "preset" || key == "g" ||
                             key == "threads" || (key == mode && given == value);
    if (!is_harmless)
      throw SettingsError("output.codec_options." + key,
                          "may undo `video: lossless`; leave one out");
  }
  encoding.options[mode] = value;
}

}  // namespace

bool holds_all_of(AVPixelFormat format, const cv::Mat& first, const ImageInfo& info) {
  constexpr int losses =
      FF_LOSS_RESOLUTION | FF_LOSS_DEPTH | FF_LOSS_COLORSPACE | FF_LOSS_COLORQUANT | FF_LOSS_CHROMA;
  const AVPixelFormat exact = exact_format(first, info);
  const AVPixFmtDescriptor& from = *av_pix_fmt_desc_get(exact);
  const AVPixFmtDescriptor& to = *av_pix_fmt_desc_get(format);
  // Finer chroma is interpolated, which cannot be undone.
  const bool is_resampled = from.nb_components >= 3 && (from.log2_chroma_w != to.log2_chroma_w ||
                                                        from.log2_chroma_h != to.log2_chroma_h);
  return !is_resampled && (av_get_pix_fmt_loss(format, exact, 0) & losses) == 0;
}

const AVCodec& encoder_for(const VideoEncoding& encoding, const Output& file) {
  const AVCodec* codec = avcodec_find_encoder_by_name(name_of(encoding).c_str());
  if (codec == nullptr)
    file.fail(fmt::format("this FFmpeg has no {} encoder; name another in output.codec",
                          name_of(encoding)));
  return *codec;
}

EncoderTraits traits_of(const AVCodec& codec, const VideoEncoding& encoding) {
  const bool is_usual = codec.id == AV_CODEC_ID_H264 || codec.id == AV_CODEC_ID_HEVC ||
                        codec.id == AV_CODEC_ID_AV1 || codec.id == AV_CODEC_ID_MPEG4;
  return {is_usual && !encoding.lossless,
          (codec.capabilities & (AV_CODEC_CAP_HARDWARE | AV_CODEC_CAP_HYBRID)) != 0};
}

EncoderTraits check_encoder(const VideoEncoding& encoding) {
  const AVCodec* codec = avcodec_find_encoder_by_name(name_of(encoding).c_str());
  if (codec == nullptr || codec->type != AVMEDIA_TYPE_VIDEO) {
    throw SettingsError(
        "output.codec",
        fmt::format("this FFmpeg has no video encoder '{}'; `ffmpeg -encoders` lists them",
                    name_of(encoding)));
  }
  set_users_options(*ffmpeg::quiet_codec(*codec), encoding);
  if (VideoEncoding own = encoding; own.lossless) make_lossless(*codec, own);
  return traits_of(*codec, encoding);
}

AVPixelFormat choose_pixel_format(const AVCodec& codec, const VideoEncoding& encoding,
                                  const cv::Mat& first, const ImageInfo& info) {
  const AVPixelFormat stated = av_get_pix_fmt(option_or(encoding, pixel_format_key, "").c_str());
  if (stated != AV_PIX_FMT_NONE) return stated;
  AVPixelFormat wanted = exact_format(first, info);
  const bool is_deep = first.depth() == CV_16U;
  if (traits_of(codec, encoding).fits_mp4 || (codec.id == AV_CODEC_ID_VP9 && !encoding.lossless)) {
    // Neither 4:2:0 nor its fields can have an odd size.
    const bool has_fields = info.field_order != FieldOrder::progressive;
    const int halves = first.cols % 2 == 0 && first.rows % (has_fields ? 4 : 2) == 0 ? 1 : 0;
    wanted = ffmpeg::planar_format(halves, halves, is_deep ? 10 : 8);
  } else if (codec.id == AV_CODEC_ID_FFV1 && !ffmpeg::is_planar_yuv(wanted) &&
             first.channels() > 1) {
    wanted = is_deep ? AV_PIX_FMT_GBRP16 : AV_PIX_FMT_0RGB32;
  }
  // The MJPEG encoder lists other formats too, but takes them only outside the standard.
  constexpr std::array for_jpeg{AV_PIX_FMT_YUVJ420P, AV_PIX_FMT_YUVJ422P, AV_PIX_FMT_YUVJ444P,
                                AV_PIX_FMT_NONE};
  if (std::string_view(codec.name) == "mjpeg")
    return avcodec_find_best_pix_fmt_of_list(for_jpeg.data(), wanted, 0, nullptr);
  return takes(codec, wanted)
             ? wanted
             : avcodec_find_best_pix_fmt_of_list(formats_of(codec), wanted, 0, nullptr);
}

void set_encoder_options(AVCodecContext& encoder, const VideoSettings& settings) {
  VideoEncoding encoding = settings.encoding;
  if (encoding.lossless) make_lossless(*encoder.codec, encoding);
  encoder.thread_count = settings.is_recording ? 0 : fixed_threads;
  if (name_of(encoding) == "libx264") set_up_x264(encoder, settings, encoding);
  if (encoder.codec_id == AV_CODEC_ID_FFV1) set_up_ffv1(encoder);
  // x265 writes to the terminal by itself.
  if (name_of(encoding) == "libx265")
    encoding.options["x265-params"] = "log-level=none:" + option_or(encoding, "x265-params", "");
  av_opt_set(&encoder, "forced-idr", "1", AV_OPT_SEARCH_CHILDREN);
  set_users_options(encoder, encoding);
}

}  // namespace fourcorner::io
