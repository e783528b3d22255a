#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "io/plugins.hpp"

namespace fourcorner::io {

// These fill the VideoPlugin, which describes them.
std::unique_ptr<Source> open_video(const std::filesystem::path& path, const Decoding& decoding);
std::unique_ptr<Source> open_stream(const std::string& url, const Decoding& decoding);
std::unique_ptr<VideoParts> split_video(const std::filesystem::path& path,
                                        const Decoding& decoding);
std::unique_ptr<PictureSink> make_video_sink(AtomicFile& file, const VideoSettings& settings);

std::unique_ptr<Source> open_with_videoio(const std::filesystem::path& path, Damaged damaged);
std::unique_ptr<Source> open_camera(int number, const CameraOptions& options);
std::unique_ptr<Source> open_stream_with_videoio(const std::string& url);

using ReadAt = std::function<std::string(std::uint64_t at, std::size_t count)>;

/// Says so if an MP4, AVI, Matroska, WMV or GIF file is shorter than its own headers state, and is
/// otherwise "". Demuxers take such a file for a shorter video.
std::string container_shortfall(const std::filesystem::path& path);
/// `read_at` may give nothing for the parts that it cannot reach.
std::string container_shortfall(std::uint64_t file_bytes, const ReadAt& read_at);

}  // namespace fourcorner::io
