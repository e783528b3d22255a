#pragma once

// Turns decoded pictures in host memory into the pixels of frames.

#include "core/device_decoders.hpp"
#include "io/video/ffmpeg.hpp"

namespace fourcorner::io {

YuvMatrix matrix_of(const ColorTags& color);
/// Returns whether the picture has alpha that is anywhere less than opaque.
bool has_transparency(const AVFrame& picture);
/// Returns an image of 8 or 16 bits, as the picture's depth needs.
cv::Mat to_grey_or_bgr(const AVFrame& picture, const ImageInfo& info, bool keeps_alpha,
                       ffmpeg::Converter& swscale, ImageAllocator& allocator);

/// Returns whether the layout is YUV that `take_planes` can take.
bool has_own_planes(const AVPixFmtDescriptor& layout);
/// Keeps YUV as it is, with the luma as the frame's image and the chroma in its info. Only the
/// chroma is turned by `orientation`.
void take_planes(const AVFrame& picture, VideoPlanes planes, int orientation,
                 ffmpeg::Converter& unpacker, ImageAllocator& allocator, Frame& frame);

}  // namespace fourcorner::io
