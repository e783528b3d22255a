#pragma once

// Video decoding on the GPU, through libavcodec.

#include "io/inputs.hpp"
#include "io/video/ffmpeg.hpp"

namespace fourcorner::io::nvdec {

/// Returns whether the settings want the GPU for this stream, and it gives the CPU's exact pixels.
/// `frames` is 0 if their number is unknown.
bool suits(const AVStream& stream, std::int64_t frames, Decoder choice);

/// Returns null if FFmpeg or the driver has no NVDEC. If the GPU lacks this codec or size, the
/// decoder's pictures come out in host memory. They are not cropped.
ffmpeg::Codec open_decoder(const AVStream& stream, const VideoContext& gpu, int threads);

Nv12Picture planes_of(const AVFrame& picture, const ImageInfo& info);
/// Replaces a picture on the GPU with the one that the software decoder would give, uncropped.
void download(AVFrame& picture);

}  // namespace fourcorner::io::nvdec
