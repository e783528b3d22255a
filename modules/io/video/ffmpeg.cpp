#include "io/video/ffmpeg.hpp"

#include <fmt/format.h>

#include <vector>

#include "core/frame_rules.hpp"
#include "fourcorner/error.hpp"
#include "io/sinks.hpp"

namespace fourcorner::io {

std::string video_library() { return fmt::format("FFmpeg {}", av_version_info()); }

namespace ffmpeg {
namespace {

constexpr int below_any_log_level = AV_LOG_MAX_OFFSET;

int find_streams_quietly(AVFormatContext& demuxer) {
  std::vector<AVDictionary*> options(demuxer.nb_streams);
  for (AVDictionary*& each : options)
    av_dict_set_int(&each, "log_level_offset", below_any_log_level, 0);
  const int status = avformat_find_stream_info(&demuxer, options.data());
  for (AVDictionary*& each : options) av_dict_free(&each);
  return status;
}

}  // namespace

std::string error_text(int code) {
  char text[AV_ERROR_MAX_STRING_SIZE] = {};
  av_strerror(code, text, sizeof text);
  return text;
}

Codec quiet_codec(const AVCodec& codec) {
  Codec context(allocated(avcodec_alloc_context3(&codec)));
  context->log_level_offset = below_any_log_level;
  return context;
}

Demuxer open_demuxer(const std::filesystem::path& path) {
  AVFormatContext* opened = nullptr;
  int status = avformat_open_input(&opened, ("file:" + path.string()).c_str(), nullptr, nullptr);
  Demuxer demuxer(opened);
  if (status >= 0) status = find_streams_quietly(*opened);
  // FFmpeg would show a text file as a video of a terminal.
  if (status == AVERROR_INVALIDDATA ||
      (status >= 0 && std::string_view(opened->iformat->name) == "tty")) {
    throw InputError("not an image or video that can be read");
  }
  if (status < 0) throw InputError("cannot open the video: " + error_text(status));
  return demuxer;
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
  decoder->thread_count = 0;
  if (prepare) prepare(*decoder);
  if (status >= 0) status = avcodec_open2(decoder.get(), codec, nullptr);
  if (status < 0)
    throw InputError(fmt::format("cannot decode {}: {}", codec->name, error_text(status)));
  return decoder;
}

SwsContext* Converter::prepare(int width, int height, AVPixelFormat from, AVPixelFormat to,
                               AVColorSpace space, bool full_range, int flags) {
  const auto wanted = std::tuple(width, height, from, to, space, full_range);
  if (context_ && wanted == prepared_for_) return context_.get();
  context_.reset(
      sws_getContext(width, height, from, width, height, to, flags, nullptr, nullptr, nullptr));
  if (!context_) {
    throw InputError(fmt::format("cannot convert {} pixels", av_get_pix_fmt_name(from)));
  }
  const auto is_full = [&](AVPixelFormat format) {
    const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(format);
    return full_range || layout->nb_components < 3 || (layout->flags & AV_PIX_FMT_FLAG_RGB) != 0;
  };
  const int* matrix = sws_getCoefficients(space);
  constexpr int unity = 1 << 16;
  sws_setColorspaceDetails(context_.get(), matrix, is_full(from) ? 1 : 0, matrix,
                           is_full(to) ? 1 : 0, 0, unity, unity);
  prepared_for_ = wanted;
  return context_.get();
}

}  // namespace ffmpeg
}  // namespace fourcorner::io
