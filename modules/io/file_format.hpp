#pragma once

#include <filesystem>

namespace fourcorner::io {

enum class FileFormat { jpeg, png, tiff, webp, other_image, video, unknown };

/// Goes by the first bytes, since extensions lie. Throws InputError if they cannot be read.
FileFormat format_by_content(const std::filesystem::path& path);

/// Whether the name alone promises an image or a video.
bool has_media_extension(const std::filesystem::path& path);

}  // namespace fourcorner::io
