#pragma once

#include "io/video/ffmpeg.hpp"

namespace fourcorner::io {

/// Whether a slice of H.264 or HEVC has a run of zeros within it, as a lost sector or an unfinished
/// download leaves. The standards forbid that, yet decoders often paint over it without a word.
bool has_hole(const AVCodecParameters& video, const AVPacket& packet);

}  // namespace fourcorner::io
