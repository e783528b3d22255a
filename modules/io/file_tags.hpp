#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "core/chroma.hpp"
#include "core/messages.hpp"
#include "fourcorner/image_info.hpp"
#include "io/image/tiff_directory.hpp"

namespace fourcorner {

/// Readers fill what their format has. Writers pass on what theirs can hold, and warn of the rest.
struct FileTags {
  struct Text {
    std::string key;
    std::string value;
    bool is_utf8 = false;  ///< Or else Latin-1.
  };

  std::string icc_profile{};
  std::string exif{};  ///< A block that starts with its byte order.
  std::string xmp{};
  std::string iptc{};
  std::vector<Text> texts{};
  std::map<std::string, std::string> png_chunks{};  ///< On colour and scale, by their type.

  io::TiffDirectory tiff{};  ///< All that does not say how the pixels were stored.
  bool is_placed = false;    ///< Its GeoTIFF tags already describe the aligned picture.
  bool is_planar = false;
  bool bands_start_with_rgb = false;
  int channels = 0;              ///< That the description in `tiff` speaks of.
  std::int64_t stack_pages = 0;  ///< Likewise; 0 if it does not fit the file.

  std::int64_t video_start_us = 0;           ///< The first frame's time on the file's own clock.
  std::map<int, std::string> stream_data{};  ///< By FFmpeg's type of side data for packets.
  std::string captions{};    ///< These are the closed captions that came with this frame.
  bool is_uploaded = false;  ///< Frames on the GPU were decoded in software all the same.

  Warnings warnings{};  ///< Of what the reader could not take along.
};

inline constexpr const char* unread_tags = "any tags, since those of this format are not read";

inline const FileTags& tags_of(const ImageInfo& info) {
  static const FileTags none;
  return info.tags ? *info.tags : none;
}

}  // namespace fourcorner
