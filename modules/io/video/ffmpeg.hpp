#pragma once

// Owners for FFmpeg's objects, and what reading and writing share.

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswresample/swresample.h>
#include <libswscale/swscale.h>
}

#include <array>
#include <functional>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <string>
#include <string_view>

#include "io/atomic_file.hpp"
#include "io/file_tags.hpp"

namespace fourcorner::io::ffmpeg {

template <auto free_function>
struct FreeByAddress {
  template <class T>
  void operator()(T* object) const {
    free_function(&object);
  }
};

using Codec = std::unique_ptr<AVCodecContext, FreeByAddress<avcodec_free_context>>;
using Buffer = std::unique_ptr<AVFrame, FreeByAddress<av_frame_free>>;
using Packet = std::unique_ptr<AVPacket, FreeByAddress<av_packet_free>>;

/// FFmpeg's allocators return null when memory runs out.
template <class T>
T* allocated(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

std::string error_text(int code);

inline constexpr AVRational microseconds{1, AV_TIME_BASE};

// FFmpeg's versions keep these properties in different places.
bool is_key_frame(const AVFrame& frame);
FieldOrder field_order_of(const AVFrame& frame);
void set_field_order(AVFrame& frame, FieldOrder order);
std::int64_t duration_of(const AVFrame& frame);
/// Returns "" if the stream has no side data of that type.
std::string_view side_data_of(const AVStream& stream, AVPacketSideDataType type);
void add_side_data(AVStream& stream, AVPacketSideDataType type, std::string_view bytes);

inline AVPixelFormat format_of(const AVFrame& picture) {
  return static_cast<AVPixelFormat>(picture.format);
}

/// Returns the size that is left of a picture once it is cropped.
inline cv::Size shown_size(const AVFrame& picture) {
  return {picture.width - static_cast<int>(picture.crop_left + picture.crop_right),
          picture.height - static_cast<int>(picture.crop_top + picture.crop_bottom)};
}

/// Most video is 8-bit 4:2:0 of an even size, which the CPU and the GPU convert alike.
inline bool is_plain_420(AVPixelFormat format, int width, int height) {
  return (format == AV_PIX_FMT_YUV420P || format == AV_PIX_FMT_YUVJ420P) && width % 2 == 0 &&
         height % 2 == 0;
}

inline bool is_plain_420(const AVFrame& picture) {
  return is_plain_420(format_of(picture), picture.width, picture.height);
}

/// Returns whether Y, U and V each have a plane of their own, with unshifted samples.
bool is_planar_yuv(AVPixelFormat format);
/// Returns the planar YUV format whose chroma is halved so many times, or AV_PIX_FMT_NONE.
AVPixelFormat planar_format(int halves_across, int halves_down, int bits);
/// Returns the Y, U and V of a planar picture, without copying its pixels.
std::array<cv::Mat, 3> planes_of(const AVFrame& picture);
/// Allocates a picture and its pixels.
Buffer make_picture(AVPixelFormat format, cv::Size size);

/// Fails the file if `status` is an error.
inline void check(int status, const Output& file) {
  if (status < 0) file.fail(error_text(status));
}

/// Sends a frame, or null at the end, and calls `use` with each packet that comes out.
template <class Use>
void encode(AVCodecContext& encoder, const AVFrame* frame, const Output& file, Use use) {
  check(avcodec_send_frame(&encoder, frame), file);
  const Packet packet(allocated(av_packet_alloc()));
  for (;;) {
    const int status = avcodec_receive_packet(&encoder, packet.get());
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
    check(status, file);
    use(*packet);
  }
}

/// Makes a context that logs nothing. FFmpeg's log level is global, so only the program may set it.
Codec quiet_codec(const AVCodec& codec);
inline constexpr int below_any_log_level = AV_LOG_MAX_OFFSET;

/// Owns options for FFmpeg.
class Dictionary {
 public:
  Dictionary() = default;
  ~Dictionary() { av_dict_free(&entries_); }
  Dictionary(const Dictionary&) = delete;
  Dictionary& operator=(const Dictionary&) = delete;

  void set(const char* key, const std::string& value) {
    av_dict_set(&entries_, key, value.c_str(), 0);
  }
  AVDictionary** address() { return &entries_; }

 private:
  AVDictionary* entries_ = nullptr;
};

/// Opens the decoder for a stream. Throws InputError.
Codec open_decoder(const AVStream& stream,
                   const std::function<void(AVCodecContext&)>& prepare = {});

/// Pixels that something else owns.
struct Planes {
  AVPixelFormat format;
  std::array<std::uint8_t*, 4> data;
  std::array<int, 4> steps;

  static Planes of(const AVFrame& picture);
};

/// Converts between pixel formats at one size.
class Converter {
 public:
  /// The colour tags describe whichever side is YUV. With fields, no chroma crosses between them.
  void convert(const Planes& from, const Planes& to, int width, int height, const ColorTags& color,
               bool has_fields, int flags);

 private:
  std::unique_ptr<SwsContext, decltype(&sws_freeContext)> context_{nullptr, sws_freeContext};
  std::tuple<int, int, AVPixelFormat, AVPixelFormat, int, bool> prepared_for_{};
};

}  // namespace fourcorner::io::ffmpeg
