#pragma once

// Image decoders. Each keeps the file's depth, channels and tags, turns the picture upright, and
// throws InputError with the cause rather than return part of one.

#include <filesystem>
#include <memory>

#include "core/device_decoders.hpp"
#include "fourcorner/source.hpp"

namespace fourcorner::io {

Frame read_jpeg(const std::filesystem::path& path, ImageAllocator& allocator);
/// Nothing for a file that is not plain, upright and complete, which is then one for `read_jpeg`.
std::optional<Frame> read_jpeg_on_gpu(const std::filesystem::path& path, DeviceDecoders& gpu);
Frame read_png(const std::filesystem::path& path, ImageAllocator& allocator);
/// BMP, PNM and whatever else this OpenCV reads.
Frame read_with_opencv(const std::filesystem::path& path, ImageAllocator& allocator);

/// Pages are decoded one at a time.
std::unique_ptr<Source> open_tiff(const std::filesystem::path& path);
std::unique_ptr<Source> open_webp(const std::filesystem::path& path);
std::unique_ptr<Source> open_heif(const std::filesystem::path& path);
/// What the plugin for FITS exports.
using OpenFile = std::unique_ptr<Source> (*)(const std::filesystem::path& path);

/// The depth that holds every value of `depth` exactly and that the back ends take.
inline int frame_depth(int depth) {
  if (depth == CV_8U || depth == CV_16U) return depth;
  return depth == CV_32S || depth == CV_64F ? CV_64F : CV_32F;
}

}  // namespace fourcorner::io
