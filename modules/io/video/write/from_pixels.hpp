#pragma once

// Turns frames into the pictures that an encoder takes.

#include "core/device_encoders.hpp"
#include "io/video/ffmpeg.hpp"

namespace fourcorner::io {

/// Returns the pixel format that holds such a frame as it is.
AVPixelFormat own_format(const cv::Mat& image, const ImageInfo& info);

/// Fills pictures whose YUV, if they have any, is as `color` says.
class PictureFiller {
 public:
  explicit PictureFiller(const ColorTags& color);

  void fill(const cv::Mat& image, const ImageInfo& info, bool has_fields, AVFrame& picture);
  void fill(const DeviceImage& image, DeviceEncoders& gpu, const ImageInfo& info, bool has_fields,
            AVFrame& picture);

 private:
  ColorTags color_;
  BgrMatrix matrix_;
  ffmpeg::Converter swscale_;
};

}  // namespace fourcorner::io
