#include "io/video/read/nvdec.hpp"

#include <bit>

#include "core/input_file.hpp"
#include "io/video/read/to_pixels.hpp"

// These stand-ins let FFmpeg's header compile without the CUDA toolkit's.
#define CUDA_VERSION 12000
using CUcontext = void*;
using CUstream = void*;
extern "C" {
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_cuda.h>
}

namespace fourcorner::io::nvdec {
namespace {

/// The CPU is done first if the frames are small or few. The GPU's decoders take a tenth of a
/// second each to start, and start one at a time.
bool is_worth_starting(const AVCodecParameters& video, std::int64_t frames) {
  const double area = static_cast<double>(video.width) * video.height;
  return area >= 640 * 480 && (frames == 0 || area * static_cast<double>(frames) >= 2e8);
}

/// FFmpeg calls grey H.264 4:2:0, so only its sequence parameters tell.
bool is_grey_h264(const AVCodecParameters& video) {
  if (video.codec_id != AV_CODEC_ID_H264 || video.extradata_size == 0) return false;
  const std::string_view header(reinterpret_cast<const char*>(video.extradata),
                                video.extradata_size);
  constexpr std::size_t first_unit_in_mp4 = 8;
  std::size_t unit = header.front() == 1 ? first_unit_in_mp4 : 0;
  while (unit < header.size() && (header[unit] & 31) != 7) ++unit;
  // The profiles below High have colour. After the level come two Exp-Golomb numbers: an id, and
  // the chroma format, whose 0 is a single set bit.
  if (read_number(header, unit + 1, 1, true) < 100) return false;
  const auto bits = static_cast<std::uint16_t>(read_number(header, unit + 4, 2, true));
  const int id_bits = 2 * std::countl_zero(bits) + 1;
  return id_bits < 16 && (bits >> (15 - id_bits) & 1) != 0;
}

AVPixelFormat choose_format(AVCodecContext* decoder, const AVPixelFormat* offered) {
  const bool wants_gpu = ffmpeg::is_plain_420(decoder->sw_pix_fmt, decoder->width, decoder->height);
  for (; *offered != AV_PIX_FMT_NONE; ++offered) {
    const bool is_software = (av_pix_fmt_desc_get(*offered)->flags & AV_PIX_FMT_FLAG_HWACCEL) == 0;
    if (is_software || (wants_gpu && *offered == AV_PIX_FMT_CUDA)) break;
  }
  return *offered;
}

}  // namespace

bool suits(const AVStream& stream, std::int64_t frames, Decoder choice) {
  const AVCodecParameters& video = *stream.codecpar;
  // The standards of these fix every bit. Older ones leave the inverse DCT's rounding open.
  const bool is_exact = video.codec_id == AV_CODEC_ID_H264 || video.codec_id == AV_CODEC_ID_HEVC ||
                        video.codec_id == AV_CODEC_ID_VP8 || video.codec_id == AV_CODEC_ID_VP9;
  const bool is_wanted =
      choice == Decoder::gpu || (choice == Decoder::automatic && is_worth_starting(video, frames));
  return is_exact && is_wanted && !is_grey_h264(video) &&
         ffmpeg::is_plain_420(static_cast<AVPixelFormat>(video.format), video.width, video.height);
}

ffmpeg::Codec open_decoder(const AVStream& stream, const VideoContext& gpu, int threads) {
  std::unique_ptr<AVBufferRef, ffmpeg::FreeByAddress<av_buffer_unref>> device(
      av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA));
  if (!device) return nullptr;
  auto& cuda =
      *static_cast<AVCUDADeviceContext*>(reinterpret_cast<AVHWDeviceContext*>(device->data)->hwctx);
  cuda.cuda_ctx = gpu.cuda_context();
  cuda.stream = gpu.stream();
  if (av_hwdevice_ctx_init(device.get()) < 0) return nullptr;
  return ffmpeg::open_decoder(stream, [&](AVCodecContext& decoder) {
    decoder.hw_device_ctx = device.release();
    decoder.get_format = choose_format;
    // FFmpeg would crop a picture on the GPU only at its right and bottom.
    decoder.apply_cropping = 0;
    decoder.thread_count = threads;
  });
}

Nv12Picture planes_of(const AVFrame& picture, const ImageInfo& info) {
  const auto start = [&](int plane, std::size_t top) {
    return picture.data[plane] + top * picture.linesize[plane] + picture.crop_left;
  };
  return {ffmpeg::shown_size(picture),
          start(0, picture.crop_top),
          picture.linesize[0],
          start(1, picture.crop_top / 2),
          picture.linesize[1],
          matrix_of(info.color),
          info.field_order != FieldOrder::progressive};
}

void download(AVFrame& picture) {
  const auto check = [](int status) {
    if (status < 0) throw DeviceError("NVDEC: " + ffmpeg::error_text(status));
  };
  const ffmpeg::Buffer interleaved(ffmpeg::allocated(av_frame_alloc()));
  check(av_hwframe_transfer_data(interleaved.get(), &picture, 0));
  const ffmpeg::Buffer planar =
      ffmpeg::make_picture(AV_PIX_FMT_YUV420P, {picture.width, picture.height});
  check(av_frame_copy_props(planar.get(), &picture));
  ffmpeg::Converter().convert(ffmpeg::Planes::of(*interleaved), ffmpeg::Planes::of(*planar),
                              picture.width, picture.height, {}, false, SWS_POINT);
  av_frame_unref(&picture);
  av_frame_move_ref(&picture, planar.get());
}

}  // namespace fourcorner::io::nvdec
