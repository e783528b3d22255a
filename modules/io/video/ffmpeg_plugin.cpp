#include "io/plugins.hpp"
#include "io/video/complaints.hpp"
#include "io/video/read/sources.hpp"
#include "io/video/write/encoder_choice.hpp"
#include "io/video/write/stream_sink.hpp"

namespace io = fourcorner::io;

extern "C" const io::VideoPlugin fourcorner_video_plugin{
    io::holds_video,          io::open_video,
    io::open_stream,          io::split_video,
    io::make_video_sink,      io::make_stream_sink,
    io::check_encoder,        [] { return std::string("FFmpeg ") + av_version_info(); },
    io::ffmpeg::take_over_log};
