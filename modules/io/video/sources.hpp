#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "io/inputs.hpp"

namespace fourcorner::io {

/// Through FFmpeg's libraries if the build has them, or else `open_with_videoio`.
std::unique_ptr<Source> open_video(const std::filesystem::path& path, const Decoding& decoding);
std::unique_ptr<Source> open_stream(const std::string& url);

std::unique_ptr<Source> open_with_videoio(const std::filesystem::path& path);
std::unique_ptr<Source> open_camera(int number, const CameraOptions& options);
std::unique_ptr<Source> open_stream_with_videoio(const std::string& url);

/// Throws InputError if an MP4, AVI or Matroska file is shorter than its own header says.
/// Demuxers take such a file for a shorter video.
void check_container_is_whole(const std::filesystem::path& path);

}  // namespace fourcorner::io
