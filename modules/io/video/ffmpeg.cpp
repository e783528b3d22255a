#include "io/video/ffmpeg.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/frame_rules.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner::io::ffmpeg {

#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(58, 7, 100)
bool is_key_frame(const AVFrame& frame) { return (frame.flags & AV_FRAME_FLAG_KEY) != 0; }
std::int64_t duration_of(const AVFrame& frame) { return frame.duration; }

FieldOrder field_order_of(const AVFrame& frame) {
  if ((frame.flags & AV_FRAME_FLAG_INTERLACED) == 0) return FieldOrder::progressive;
  return (frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0 ? FieldOrder::top_first
                                                            : FieldOrder::bottom_first;
}

void set_field_order(AVFrame& frame, FieldOrder order) {
  frame.flags = (order != FieldOrder::progressive ? AV_FRAME_FLAG_INTERLACED : 0) |
                (order == FieldOrder::top_first ? AV_FRAME_FLAG_TOP_FIELD_FIRST : 0);
}
#else
bool is_key_frame(const AVFrame& frame) { return frame.key_frame != 0; }
std::int64_t duration_of(const AVFrame& frame) { return frame.pkt_duration; }

FieldOrder field_order_of(const AVFrame& frame) {
  if (frame.interlaced_frame == 0) return FieldOrder::progressive;
  return frame.top_field_first != 0 ? FieldOrder::top_first : FieldOrder::bottom_first;
}

void set_field_order(AVFrame& frame, FieldOrder order) {
  frame.interlaced_frame = order != FieldOrder::progressive ? 1 : 0;
  frame.top_field_first = order == FieldOrder::top_first ? 1 : 0;
}
#endif

#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
std::string_view side_data_of(const AVStream& stream, AVPacketSideDataType type) {
  const AVPacketSideData* side = av_packet_side_data_get(stream.codecpar->coded_side_data,
                                                         stream.codecpar->nb_coded_side_data, type);
  return side == nullptr ? "" : std::string_view(reinterpret_cast<char*>(side->data), side->size);
}

void add_side_data(AVStream& stream, AVPacketSideDataType type, std::string_view bytes) {
  AVCodecParameters& codec = *stream.codecpar;
  const AVPacketSideData* side = allocated(av_packet_side_data_new(
      &codec.coded_side_data, &codec.nb_coded_side_data, type, bytes.size(), 0));
  std::copy(bytes.begin(), bytes.end(), side->data);
}
#else
std::string_view side_data_of(const AVStream& stream, AVPacketSideDataType type) {
  std::size_t size = 0;
  const std::uint8_t* data = av_stream_get_side_data(&stream, type, &size);
  return {reinterpret_cast<const char*>(data), size};
}

void add_side_data(AVStream& stream, AVPacketSideDataType type, std::string_view bytes) {
  std::copy(bytes.begin(), bytes.end(),
            allocated(av_stream_new_side_data(&stream, type, bytes.size())));
}
#endif

std::string error_text(int code) {
  char text[AV_ERROR_MAX_STRING_SIZE] = {};
  av_strerror(code, text, sizeof text);
  return text;
}

bool is_planar_yuv(AVPixelFormat format) {
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(format);
  return layout.flags == AV_PIX_FMT_FLAG_PLANAR && layout.nb_components == 3 &&
         layout.comp[2].plane == 2 && layout.comp[0].shift == 0;
}

AVPixelFormat planar_format(int halves_across, int halves_down, int bits) {
  for (const AVPixFmtDescriptor* each = nullptr; (each = av_pix_fmt_desc_next(each)) != nullptr;) {
    if (each->log2_chroma_w == halves_across && each->log2_chroma_h == halves_down &&
        each->comp[0].depth == bits && is_planar_yuv(av_pix_fmt_desc_get_id(each)))
      return av_pix_fmt_desc_get_id(each);
  }
  return AV_PIX_FMT_NONE;
}

std::array<cv::Mat, 3> planes_of(const AVFrame& picture) {
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(format_of(picture));
  const auto plane = [&](int index, int halves_across, int halves_down) {
    return cv::Mat(
        AV_CEIL_RSHIFT(picture.height, halves_down), AV_CEIL_RSHIFT(picture.width, halves_across),
        layout.comp[0].depth > 8 ? CV_16U : CV_8U, picture.data[index], picture.linesize[index]);
  };
  return {plane(0, 0, 0), plane(1, layout.log2_chroma_w, layout.log2_chroma_h),
          plane(2, layout.log2_chroma_w, layout.log2_chroma_h)};
}

Buffer make_picture(AVPixelFormat format, cv::Size size) {
  Buffer picture(allocated(av_frame_alloc()));
  picture->format = format;
  picture->width = size.width;
  picture->height = size.height;
  if (av_frame_get_buffer(picture.get(), 0) < 0) throw std::bad_alloc();
  return picture;
}

Codec quiet_codec(const AVCodec& codec) {
  Codec context(allocated(avcodec_alloc_context3(&codec)));
  context->log_level_offset = below_any_log_level;
  return context;
}

Codec open_decoder(const AVStream& stream, const std::function<void(AVCodecContext&)>& prepare) {
  const AVCodecID id = stream.codecpar->codec_id;
  const AVCodec* codec = avcodec_find_decoder(id);
  if (codec == nullptr)
    throw InputError(fmt::format("there is no {} decoder", avcodec_get_name(id)));
  Codec decoder = quiet_codec(*codec);
  int status = avcodec_parameters_to_context(decoder.get(), stream.codecpar);
  decoder->pkt_timebase = stream.time_base;
  decoder->max_pixels = max_frame_pixels;
  // Otherwise a crop at the left is rounded down, to keep the rows aligned.
  decoder->flags |= AV_CODEC_FLAG_UNALIGNED;
  decoder->thread_count = 0;
  if (prepare) prepare(*decoder);
  if (status >= 0) status = avcodec_open2(decoder.get(), codec, nullptr);
  if (status < 0)
    throw InputError(fmt::format("cannot decode {}: {}", codec->name, error_text(status)));
  return decoder;
}

Planes Planes::of(const AVFrame& picture) {
  Planes planes{format_of(picture), {}, {}};
  std::copy_n(picture.data, 4, planes.data.begin());
  std::copy_n(picture.linesize, 4, planes.steps.begin());
  return planes;
}

void Converter::convert(const Planes& from, const Planes& to, int width, int height,
                        const ColorTags& color, bool has_fields, int flags) {
  const auto shares_chroma = [](const Planes& planes) {
    return av_pix_fmt_desc_get(planes.format)->log2_chroma_h > 0;
  };
  const int fields =
      has_fields && height % 4 == 0 && (shares_chroma(from) || shares_chroma(to)) ? 2 : 1;
  const bool keeps_levels = color.full_range || color.has_headroom;
  const auto wanted =
      std::tuple(width, height / fields, from.format, to.format, color.matrix, keeps_levels);
  if (!context_ || wanted != prepared_for_) {
    context_.reset(sws_getContext(width, height / fields, from.format, width, height / fields,
                                  to.format, flags, nullptr, nullptr, nullptr));
    if (!context_)
      throw InputError(fmt::format("cannot convert {} pixels", av_get_pix_fmt_name(from.format)));
    const auto is_full = [&](AVPixelFormat format) {
      const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(format);
      return keeps_levels || std::string_view(layout->name).starts_with("yuvj") ||
             layout->nb_components < 3 || (layout->flags & AV_PIX_FMT_FLAG_RGB) != 0;
    };
    const int* matrix = sws_getCoefficients(color.matrix);
    constexpr int unity = 1 << 16;
    sws_setColorspaceDetails(context_.get(), matrix, is_full(from.format) ? 1 : 0, matrix,
                             is_full(to.format) ? 1 : 0, 0, unity, unity);
    prepared_for_ = wanted;
  }
  for (int field = 0; field < fields; ++field) {
    const auto field_of = [&](Planes planes) {
      for (int i = 0; i < 4 && planes.data[i] != nullptr; ++i) {
        planes.data[i] += field * planes.steps[i];
        planes.steps[i] *= fields;
      }
      return planes;
    };
    const Planes in = field_of(from);
    const Planes out = field_of(to);
    sws_scale(context_.get(), in.data.data(), in.steps.data(), 0, height / fields, out.data.data(),
              out.steps.data());
  }
}

}  // namespace fourcorner::io::ffmpeg
