#pragma once

// EXIF blocks and IPTC, through Exiv2.

#include <string_view>

#include "io/image/orientation.hpp"

namespace fourcorner::io {

struct Exif {
  int orientation = 1;  ///< EXIF numbers the orientations from 1 to 8.
  Resolution resolution{};
};

/// Puts a block, with or without its "Exif" prefix, into `tags`, or a warning if it is unreadable.
Exif take_exif(std::string_view block, FileTags& tags);

/// Returns the block for the upright picture, less the thumbnails, which would show it unfiltered.
std::string upright_exif(const Relocation& moved, Warnings& warnings);
/// Returns that same EXIF as fields for a TIFF's directory.
TiffDirectory upright_exif_fields(const Relocation& moved, Warnings& warnings);

/// Returns the IPTC record among Photoshop's resources, or "" if there is none.
std::string iptc_within(std::string_view resources);

}  // namespace fourcorner::io
