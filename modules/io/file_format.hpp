#pragma once

#include <filesystem>

#include "core/device_decoders.hpp"
#include "fourcorner/source.hpp"

namespace fourcorner::io {

/// A row of the table of formats.
struct FileFormat {
  enum class Content { still, pages, video, other };

  Content content;
  std::string_view extensions;  ///< Each has a space behind it.
  /// Whether a file with those first bytes is one. The first row that says so counts.
  bool (*holds)(std::string_view head, const std::filesystem::path& path);
  std::unique_ptr<Source> (*open)(const std::filesystem::path& path,
                                  const Decoding& decoding) = nullptr;
  const char* refusal = nullptr;                    ///< Why it is not opened, if it is not.
  ImageFormat written_as = ImageFormat::automatic;  ///< It is `automatic` if it cannot be written.
};

inline constexpr const char* camera_raw_advice =
    "a camera's raw file, such as DNG, cannot be read; develop it to TIFF first, as with darktable";

/// Gives the command that reads a microscope maker's file, or an OME-Zarr folder.
std::string makers_advice(const std::filesystem::path& path);

/// Goes by the first bytes, since extensions lie. Throws InputError if they cannot be read.
const FileFormat& format_of(const std::filesystem::path& path);

/// Whether the name alone promises a video.
bool has_video_extension(const std::filesystem::path& path);
/// Whether it promises either that or an image.
bool has_media_extension(const std::filesystem::path& path);

}  // namespace fourcorner::io
