#pragma once

// Decides which of a TIFF's fields can go into another file.

#include "io/image/geo_tags.hpp"

namespace fourcorner::io {

inline constexpr std::uint16_t imagej_sizes_tag = 50838;
inline constexpr std::uint16_t imagej_data_tag = 50839;
inline constexpr std::uint16_t no_data_tag = 42113;
/// MetaMorph's STK keeps its settings, and a record for each plane, under these tags.
inline constexpr std::uint16_t stk_settings_tag = 33628;
inline constexpr std::uint16_t stk_planes_tag = 33629;
inline constexpr std::uint16_t lsm_tag = 34412;

/// Returns whether `take_tiff_fields` or a stack's description has a use for such a field's value.
bool is_worth_reading(std::uint16_t tag, std::uint16_t type);

/// Leaves out what says how the pixels were stored, and, with a warning, what may hold positions in
/// the old file.
TiffDirectory movable_fields(TiffDirectory fields, Warnings& warnings);

/// Sorts a page's fields into `tags`.
void take_tiff_fields(TiffDirectory fields, TiffFlavor flavor, FileTags& tags);

/// Returns whether other formats have a place for the tag, in their EXIF.
bool belongs_in_exif(std::uint16_t tag);
bool is_resolution_field(const TiffField& field);

}  // namespace fourcorner::io
