#pragma once

// What a GPU back end offers to the sources, so that frames are decoded there and stay there.

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string_view>

#include "fourcorner/frame.hpp"
#include "fourcorner/options.hpp"

namespace fourcorner {

/// Factors from YUV to BGR, in units of 2^-13. Only `black` is in eighths of a level.
struct YuvMatrix {
  std::int16_t black;
  std::int16_t luma;
  std::int16_t u_to_blue;
  std::int16_t u_to_green;
  std::int16_t v_to_green;
  std::int16_t v_to_red;
};

/// 8-bit 4:2:0 of an even size in device memory, with U and V interleaved.
struct Nv12Picture {
  cv::Size size;
  const std::uint8_t* luma;
  int luma_step;
  const std::uint8_t* chroma;
  int chroma_step;
  YuvMatrix matrix;
  bool has_fields;
};

/// The GPU's side of decoding one video.
class VideoContext {
 public:
  virtual ~VideoContext() = default;

  /// These return the CUcontext and CUstream to decode on.
  virtual void* cuda_context() const = 0;
  virtual void* stream() const = 0;
  /// Waits until it is done, so the picture can then be reused.
  virtual DeviceImage to_bgr(const Nv12Picture& picture) = 0;
  /// Waits as `to_bgr` does. Unless `chroma` is null, it gets U and V, in host memory.
  virtual DeviceImage to_luma(const Nv12Picture& picture, std::array<cv::Mat, 2>* chroma) = 0;
  /// Takes Y, U and V of an even size in host memory, which are half the bytes of the result.
  virtual DeviceImage upload_as_bgr(const std::array<cv::Mat, 3>& planes, const YuvMatrix& matrix,
                                    bool has_fields) = 0;
};

/// Any number of threads may use it at once.
class DeviceDecoders {
 public:
  virtual ~DeviceDecoders() = default;

  /// Call it before other work on the GPU that could upset the recording of a CUDA graph.
  virtual void end_recording() = 0;
  /// A decoder's calls are such work. So this ends all recording, unless the caller promises to
  /// make them only while it holds a `pause_recording`.
  virtual std::unique_ptr<VideoContext> open_video_context(bool pauses_recording) = 0;
  /// How many video decoders at once keep its engines busy, and fit its memory.
  virtual int useful_video_decoders() = 0;
  /// Recordings wait for a short pause to end, and are put off during a long one.
  virtual std::shared_ptr<void> pause_recording(bool is_long) = 0;
  /// Decodes a baseline JPEG of that size to grey or BGR. Returns nothing if it cannot.
  virtual std::optional<DeviceImage> decode_jpeg(std::string_view file, cv::Size size,
                                                 int channels) = 0;
};

/// What becomes of YUV video. With its own planes, a frame's image is its brightness.
enum class VideoPlanes {
  bgr,
  bgr_with_headroom,  ///< It keeps what is whiter than white, and blacker than black.
  bgr_and_planes,     ///< The planes go to the encoder as they are, and the image is only searched.
  luma,
  luma_and_chroma
};

/// All that decides how a source decodes.
struct Decoding {
  Options options{};
  std::shared_ptr<DeviceDecoders> on_gpu{};  ///< If it is null, all frames are in host memory.
  std::stop_token stop{};                    ///< It ends the wait for a server.
  VideoPlanes planes = VideoPlanes::bgr;
  bool converts_on_gpu = false;  ///< Video from the software decoder may end up there too.
  int decoders = 1;  ///< So many may read ahead in one video, each in a part of its own.
};

}  // namespace fourcorner
