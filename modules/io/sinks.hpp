#pragma once

// Writers of pictures. Each fills an AtomicFile, which must outlive it and which its owner commits.

#include <cstdint>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <string>

#include "fourcorner/image_info.hpp"
#include "io/atomic_file.hpp"

namespace fourcorner::io {

class PictureSink {
 public:
  virtual ~PictureSink() = default;
  virtual void write(const cv::Mat& image, double time, const ImageInfo& info) = 0;
  virtual void finish() = 0;
};

/// Takes one 8- or 16-bit image.
std::unique_ptr<PictureSink> make_png_sink(AtomicFile& file);

/// Takes any number of pages, of any size and type. `expected_pages` decides on BigTIFF.
std::unique_ptr<PictureSink> make_tiff_sink(AtomicFile& file, std::int64_t expected_pages);

struct VideoSettings {
  double frame_rate = 30;              ///< Nominal: each frame keeps its own time.
  bool lossless = false;               ///< FFV1 in Matroska, rather than H.264 in MP4.
  std::filesystem::path sound_from{};  ///< A video file whose sound goes with the frames.
  std::int64_t max_frames = 0;  ///< If just this many are written, the sound stops with them.
};

/// Takes 8- or 16-bit frames of one size.
std::unique_ptr<PictureSink> make_video_sink(AtomicFile& file, const VideoSettings& settings);

/// Such as "FFmpeg 5.1".
std::string video_library();

}  // namespace fourcorner::io
