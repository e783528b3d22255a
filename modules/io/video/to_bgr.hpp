#pragma once

#include "core/device_decoders.hpp"
#include "io/video/ffmpeg.hpp"

namespace fourcorner::io {

YuvMatrix matrix_of(const AVFrame& picture);

/// Turns decoded pictures in host memory into grey or BGR, of 8 or 16 bits.
class PictureConverter {
 public:
  cv::Mat convert(const AVFrame& picture, ImageAllocator& allocator);

 private:
  ffmpeg::Converter swscale_;
};

}  // namespace fourcorner::io
