#pragma once

#include "io/video/ffmpeg.hpp"

namespace fourcorner::io {

/// Looks for a run of zeros within a slice of H.264 or HEVC, as a lost sector or an unfinished
/// download leaves. The standards forbid that, yet decoders often paint over it without a word.
bool has_hole(const AVCodecParameters& video, const AVPacket& packet);

}  // namespace fourcorner::io
