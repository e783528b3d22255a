#include "io/image/tiff_tags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/input_file.hpp"

namespace fourcorner::io {
namespace {

constexpr std::uint16_t first_private_tag = 32768;

bool is_storage(std::uint16_t tag) {
  static const std::set<std::uint16_t> tags{
      // Size, samples, strips and tiles, and the samples' extremes.
      254, 255, 256, 257, 258, 259, 262, 263, 266, 273, 277, 278, 279, 280, 281, 284, 288, 289, 322,
      323, 324, 325, 338, 339, 340, 341,
      // Fax, prediction, inks, JPEG and YCbCr.
      292, 293, 317, 326, 327, 328, 332, 333, 334, 336, 347, 512, 513, 514, 515, 517, 518, 519, 520,
      521, 529, 530, 531, 532,
      // Older names for some of those, LERC's parameters, and padding.
      32995, 32996, 32997, 32998, 50674, 59932};
  return tags.contains(tag);
}

/// Bytes and long numbers that mean nothing to us may be positions. Text and fractions are not.
bool is_movable(std::uint16_t tag, std::uint16_t type) {
  static const std::set<std::uint16_t> known{TIFFTAG_XMLPACKET, TIFFTAG_RICHTIFFIPTC,
                                             TIFFTAG_PHOTOSHOP, TIFFTAG_ICCPROFILE,
                                             imagej_sizes_tag,  imagej_data_tag};
  if (tag >= stk_settings_tag && tag <= stk_settings_tag + 3) return false;
  return known.contains(tag) || (tag != TIFFTAG_SUBIFD && belongs_in_exif(tag)) ||
         type == TIFF_ASCII || type == TIFF_SHORT || type == TIFF_SSHORT || type == TIFF_RATIONAL ||
         type == TIFF_SRATIONAL || type == TIFF_FLOAT || type == TIFF_DOUBLE;
}

void drop_empty_fields(TiffDirectory& fields) {
  for (TiffField& field : fields) drop_empty_fields(field.directory);
  std::erase_if(fields, [](const TiffField& field) {
    return field.bytes.empty() && field.directory.empty();
  });
}

/// ImageJ's labels, ranges and LUTs are plain bytes to TIFF, but in the file's byte order.
void swap_imagej_data(const TiffField& sizes, std::string& data) {
  const std::string header = data.substr(0, sizes.number(0));
  swap_bytes(data.data(), header.size(), 4);
  std::size_t at = header.size();
  std::size_t part = 1;
  for (std::size_t entry = 4; entry + 8 <= header.size(); entry += 8) {
    const std::string kind = header.substr(entry, 4);
    const bool is_text = kind == "info" || kind == "labl" || kind == "prop";
    for (auto left = read_number(header, entry + 4, 4, true); left > 0 && part < sizes.count();
         --left) {
      const std::size_t bytes = std::min<std::size_t>(sizes.number(part++), data.size() - at);
      swap_bytes(data.data() + at, bytes, is_text ? 2 : kind == "rang" ? 8 : 1);
      at += bytes;
    }
  }
}

/// Photoshop's resources each have a kind, a number, a name and a size, and are padded to even
/// sizes.
std::string without_thumbnails(std::string_view resources) {
  constexpr std::array thumbnails{1033U, 1036U};
  std::string kept;
  while (resources.size() >= 12) {
    const std::size_t size_at = 6 + (read_number(resources, 6, 1, true) + 2) / 2 * 2;
    const std::size_t bytes = size_at + 4 + (read_number(resources, size_at, 4, true) + 1) / 2 * 2;
    if (std::ranges::count(thumbnails, read_number(resources, 4, 2, true)) == 0)
      kept += resources.substr(0, bytes);
    resources.remove_prefix(std::min(bytes, resources.size()));
  }
  return kept;
}

}  // namespace

bool is_worth_reading(std::uint16_t tag, std::uint16_t type) {
  return tag == stk_settings_tag || tag == stk_planes_tag || tag == lsm_tag ||
         (!is_storage(tag) && is_movable(tag, type));
}

bool belongs_in_exif(std::uint16_t tag) {
  const bool is_from_windows = tag >= 40091 && tag <= 40095;
  constexpr std::uint16_t print_settings = 50341;
  return (tag < first_private_tag && tag != TIFFTAG_COLORMAP) || tag == TIFFTAG_COPYRIGHT ||
         tag == TIFFTAG_EXIFIFD || tag == TIFFTAG_GPSIFD || is_from_windows ||
         tag == print_settings;
}

bool is_resolution_field(const TiffField& field) {
  return field.tag == TIFFTAG_XRESOLUTION || field.tag == TIFFTAG_YRESOLUTION ||
         field.tag == TIFFTAG_RESOLUTIONUNIT;
}

TiffDirectory movable_fields(TiffDirectory fields, Warnings& warnings) {
  TiffDirectory kept;
  std::vector<int> unknown;
  for (TiffField& field : fields) {
    if (is_storage(field.tag)) continue;
    if (field.tag == TIFFTAG_SUBIFD) {
      warnings.left_behind("images within a page, such as the levels of a pyramid");
    } else if (!is_movable(field.tag, field.type)) {
      unknown.push_back(field.tag);
    } else {
      if (std::erase_if(field.directory,
                        [](const TiffField& each) { return each.tag == EXIFTAG_MAKERNOTE; }) > 0)
        warnings.left_behind("the camera maker's notes in EXIF");
      if (field.tag == TIFFTAG_PHOTOSHOP) field.bytes = without_thumbnails(field.bytes);
      kept.push_back(std::move(field));
    }
  }
  if (!unknown.empty())
    warnings.left_behind(fmt::format("private TIFF tags ({})", fmt::join(unknown, ", ")));
  drop_empty_fields(kept);
  return kept;
}

void take_tiff_fields(TiffDirectory fields, TiffFlavor flavor, FileTags& tags) {
  for (TiffField& field : movable_fields(std::move(fields), tags.warnings)) {
    if (field.tag == TIFFTAG_ICCPROFILE) {
      tags.icc_profile = std::move(field.bytes);
    } else if (field.tag == TIFFTAG_XMLPACKET) {
      tags.xmp = field.text();
    } else if (field.tag == TIFFTAG_RICHTIFFIPTC) {
      // Photoshop calls these bytes long numbers.
      if (flavor.is_big_endian && field.type == TIFF_LONG)
        swap_bytes(field.bytes.data(), field.bytes.size(), 4);
      tags.iptc = std::move(field.bytes);
    } else {
      const TiffField* sizes = find_field(tags.tiff, imagej_sizes_tag);
      if (field.tag == imagej_data_tag && sizes != nullptr && flavor.is_big_endian)
        swap_imagej_data(*sizes, field.bytes);
      tags.tiff.push_back(std::move(field));
    }
  }
}

}  // namespace fourcorner::io
