#pragma once

#include "core/device_decoders.hpp"
#include "io/video/ffmpeg.hpp"

namespace fourcorner::io {

YuvMatrix matrix_of(const ColorTags& color);
/// Whether it has alpha, and that is anywhere less than opaque.
bool has_transparency(const AVFrame& picture);

/// Turns decoded pictures in host memory into grey or BGR, of 8 or 16 bits.
class PictureConverter {
 public:
  cv::Mat convert(const AVFrame& picture, const ImageInfo& info, bool keeps_alpha,
                  ImageAllocator& allocator);

 private:
  ffmpeg::Converter swscale_;
};

}  // namespace fourcorner::io
