#pragma once

// Video decoding on the GPU, through libavcodec.

#include "io/inputs.hpp"
#include "io/video/ffmpeg.hpp"

namespace fourcorner::io::nvdec {

/// Whether the settings want the GPU for this stream, and it would give the CPU's very pixels.
/// `frames` is 0 if their number is unknown.
bool suits(const AVStream& stream, std::int64_t frames, Decoder choice);

/// Null if FFmpeg or the driver has no NVDEC. If the GPU lacks this codec or size, the decoder's
/// pictures come out in host memory. They are not cropped.
ffmpeg::Codec open_decoder(const AVStream& stream, const VideoContext& gpu, int threads);

Nv12Picture planes_of(const AVFrame& picture, const ImageInfo& info);
/// Makes it the picture that the software decoder would have given, but not cropped.
void download(AVFrame& picture);

}  // namespace fourcorner::io::nvdec
