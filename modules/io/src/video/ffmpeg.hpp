#pragma once

// Owners for FFmpeg's objects, and what reading and writing share.

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <filesystem>
#include <memory>
#include <string>

namespace fourcorner::io::ffmpeg {

template <auto free_function>
struct FreeByAddress {
  template <class T>
  void operator()(T* object) const {
    free_function(&object);
  }
};

using Demuxer = std::unique_ptr<AVFormatContext, FreeByAddress<avformat_close_input>>;
using Codec = std::unique_ptr<AVCodecContext, FreeByAddress<avcodec_free_context>>;
using Picture = std::unique_ptr<AVFrame, FreeByAddress<av_frame_free>>;
using Packet = std::unique_ptr<AVPacket, FreeByAddress<av_packet_free>>;

/// FFmpeg's allocators return null when memory runs out.
template <class T>
T* allocated(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

std::string error_text(int code);

/// FFmpeg prints by default. Its level is global, so one that the host program set is left alone.
void silence_default_log();

/// Opens a local file, whatever its name looks like. Throws InputError.
Demuxer open_demuxer(const std::filesystem::path& path);

/// Opens the decoder for a stream. Throws InputError.
Codec open_decoder(const AVStream& stream);

/// Converts between pixel formats at one size.
class Converter {
 public:
  /// `space` and `full_range` describe whichever side is YUV.
  SwsContext* prepare(int width, int height, AVPixelFormat from, AVPixelFormat to,
                      AVColorSpace space, bool full_range, int flags);

 private:
  std::unique_ptr<SwsContext, decltype(&sws_freeContext)> context_{nullptr, sws_freeContext};
  std::tuple<int, int, AVPixelFormat, AVPixelFormat, AVColorSpace, bool> prepared_for_{};
};

}  // namespace fourcorner::io::ffmpeg
