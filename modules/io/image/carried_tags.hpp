#pragma once

// Picks the tags of a frame that each format can hold. The rest becomes a warning.

#include <opencv2/core/mat.hpp>

#include "io/file_tags.hpp"

namespace fourcorner::io {

/// PNG and JPEG store their 32-bit numbers with the high byte first.
inline std::string big_endian(std::uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16),
          static_cast<char>(value >> 8), static_cast<char>(value)};
}

/// Returns the IPTC record without its preview, which would show the picture unfiltered.
std::string iptc_without_preview(std::string_view record);

struct PhotoTags {
  std::string icc_profile;
  std::string exif;
  std::string xmp;
};

/// Returns the tags for PNG and JPEG, whose writers deal with IPTC and texts themselves.
PhotoTags tags_for_photo(const cv::Mat& image, const ImageInfo& info, Warnings& warnings);
/// Returns all of a page's fields but those that say how its pixels are stored.
TiffDirectory tags_for_tiff(const cv::Mat& image, const ImageInfo& info, Warnings& warnings);
/// Warns of the PNG chunks that any other format loses.
void warn_of_png_chunks(const FileTags& tags, Warnings& warnings);

}  // namespace fourcorner::io
