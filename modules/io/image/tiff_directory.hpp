#pragma once

// TIFF's fields, byte for byte. libtiff decodes the pixels, but it cannot pass tags on: it rounds
// fractions, and drops what it takes for wrong, such as ImageJ's LUT of a 16-bit image.

#include <tiff.h>

#include <cstdint>
#include <string>
#include <vector>

namespace fourcorner {
class InputFile;
}

namespace fourcorner::io {

struct TiffField {
  std::uint16_t tag = 0;
  std::uint16_t type = TIFF_UNDEFINED;
  std::string bytes{};                 ///< The values are little-endian.
  std::vector<TiffField> directory{};  ///< EXIF and GPS fields have this in place of `bytes`.
  std::uint64_t read_at = 0;           ///< The value lay at this byte of the file.

  std::uint64_t count() const;
  /// Returns one of the field's whole numbers, or 0 beyond its end.
  std::uint64_t number(std::size_t index = 0) const;
  /// Returns the value of a RATIONAL field, or 0 if it holds none.
  double fraction() const;
  /// Returns the bytes before the first zero.
  std::string text() const { return bytes.substr(0, bytes.find('\0')); }
};
using TiffDirectory = std::vector<TiffField>;

TiffField numbers_field(std::uint16_t tag, std::uint16_t type,
                        const std::vector<std::uint64_t>& numbers);
TiffField text_field(std::uint16_t tag, const std::string& text);
TiffField fraction_field(std::uint16_t tag, double value);
/// Returns null if the directory has no such field.
const TiffField* find_field(const TiffDirectory& directory, std::uint16_t tag);

struct TiffFlavor {
  bool is_big_endian = false;
  bool is_big = false;  ///< BigTIFF has offsets of 8 bytes.

  std::size_t offset_bytes() const { return is_big ? 8 : 4; }
  std::size_t count_bytes() const { return is_big ? 8 : 2; }
  std::size_t entry_bytes() const { return is_big ? 20 : 12; }
};

/// Reads only the values of the tags that are `wanted`, and gives the other fields empty, as it
/// does those whose value is not there.
TiffDirectory read_directory(InputFile& file, TiffFlavor flavor, std::uint64_t at,
                             bool (*wanted)(std::uint16_t tag, std::uint16_t type));

/// Reverses each group of that many bytes.
void swap_bytes(char* begin, std::size_t bytes, std::size_t group);

// Files are written little-endian.
std::string little_endian(std::uint64_t number, std::size_t bytes);
/// Returns a file's header, which the first directory must follow at once.
std::string tiff_header(TiffFlavor flavor);
/// Encodes the directory and its values, for the even position `at`. No directory follows it.
std::string encode_directory(TiffDirectory directory, TiffFlavor flavor, std::uint64_t at);
/// Returns where in that encoding the next directory's position stands.
std::uint64_t link_within(const TiffDirectory& directory, TiffFlavor flavor);

}  // namespace fourcorner::io
