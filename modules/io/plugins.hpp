#pragma once

// The two parts of `io` that are shared libraries of their own, loaded when a job first needs them.

#include "io/inputs.hpp"
#include "io/sinks.hpp"
#include "io/video/split/video_parts.hpp"

namespace fourcorner::io {

struct OpencvPlugin {
  bool (*reads_image)(const std::filesystem::path& path);
  cv::Mat (*decode_image)(const cv::Mat& bytes);
  std::unique_ptr<Source> (*open_camera)(int number, const CameraOptions& options);
};

struct EncoderTraits {
  bool fits_mp4 = true;
  bool is_hardware = false;  ///< A card allows only a few such encoders at once.
};

/// Video goes through FFmpeg's libraries if the build has them, or else through OpenCV's videoio.
struct VideoPlugin {
  /// Goes by the content alone. A list of other files or of addresses is no video.
  bool (*holds_video)(const std::filesystem::path& path);
  std::unique_ptr<Source> (*open_video)(const std::filesystem::path& path,
                                        const Decoding& decoding);
  std::unique_ptr<Source> (*open_stream)(const std::string& url, const Decoding& decoding);
  /// Returns null if the file is too short to be worth it, or has no place where it can be cut.
  std::unique_ptr<VideoParts> (*split_video)(const std::filesystem::path& path,
                                             const Decoding& decoding);
  /// Takes 8- or 16-bit frames of one size.
  std::unique_ptr<PictureSink> (*make_sink)(AtomicFile& file, const VideoSettings& settings);
  /// Likewise. It throws UsageError for a destination or a format that cannot take video.
  std::unique_ptr<PictureSink> (*make_stream_sink)(const StreamSettings& settings);
  /// Throws SettingsError for an encoder or an option that does not exist.
  EncoderTraits (*check_encoder)(const VideoEncoding& encoding);
  /// Returns a name such as "FFmpeg 5.1".
  std::string (*library_name)();
  void (*silence_library)();
};

// Each throws Error if its library cannot be loaded.
const OpencvPlugin& opencv_plugin();
const VideoPlugin& video_plugin();

/// Turns FFmpeg's log off once that is loaded. It is the whole process's, so only `app/` may ask.
void silence_video_library();

/// Describes the encoder. No plugin is loaded for the two that `output.video` chooses between.
EncoderTraits traits_of(const VideoEncoding& encoding);

}  // namespace fourcorner::io
