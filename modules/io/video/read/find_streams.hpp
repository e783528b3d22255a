#pragma once

#include <filesystem>

#include "io/video/ffmpeg.hpp"

namespace fourcorner::io::ffmpeg {

/// Works like `avformat_find_stream_info`, but prints nothing.
int find_streams(AVFormatContext& demuxer);
/// The same, but it remembers the last few MP4 files. A look decodes a key frame on one core, which
/// takes a tenth of a second at 1080p, and a job opens its video many times.
int find_streams_of_file(AVFormatContext& demuxer, const std::filesystem::path& path);

}  // namespace fourcorner::io::ffmpeg
