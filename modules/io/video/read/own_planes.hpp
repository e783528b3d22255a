#pragma once

// YUV video as it is, with the brightness for a frame's image and the chroma in its info.

#include "core/device_decoders.hpp"
#include "io/video/ffmpeg.hpp"

namespace fourcorner::io {

/// Whether it is YUV that `take_planes` can take.
bool has_own_planes(const AVPixFmtDescriptor& layout);

/// For a picture in host memory. It turns the chroma by `orientation`, but not the image.
void take_planes(const AVFrame& picture, VideoPlanes planes, int orientation,
                 ffmpeg::Converter& unpacker, ImageAllocator& allocator, Frame& frame);
/// For one on the GPU, where the image stays.
void take_planes(const AVFrame& picture, VideoPlanes planes, VideoContext& gpu, Frame& frame);

}  // namespace fourcorner::io
