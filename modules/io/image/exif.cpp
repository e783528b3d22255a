#include "io/image/exif.hpp"

#include "core/input_file.hpp"

namespace fourcorner::io {

Exif parse_exif(std::string_view block) {
  constexpr std::size_t entry_bytes = 12;
  if (block.starts_with("Exif") && block.size() >= 6) block.remove_prefix(6);
  const bool big_endian = block.starts_with("MM");
  if (!big_endian && !block.starts_with("II")) return {};
  const auto number = [&](std::size_t at, std::size_t size) {
    return read_number(block, at, size, big_endian);
  };
  const auto integer = [&](std::size_t entry) {
    return static_cast<int>(number(entry + 8, number(entry + 2, 2) == TIFF_LONG ? 4 : 2));
  };
  const auto fraction = [&](std::size_t entry) {
    const std::size_t at = number(entry + 8, 4);
    const auto denominator = static_cast<double>(number(at + 4, 4));
    if (number(entry + 2, 2) != TIFF_RATIONAL || denominator == 0) return 0.0;
    return static_cast<double>(number(at, 4)) / denominator;
  };

  Exif exif;
  double x = 0;
  double y = 0;
  int unit = RESUNIT_INCH;
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0; i < number(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + i * entry_bytes;
    switch (number(entry, 2)) {
      case TIFFTAG_ORIENTATION: exif.orientation = integer(entry); break;
      case TIFFTAG_XRESOLUTION: x = fraction(entry); break;
      case TIFFTAG_YRESOLUTION: y = fraction(entry); break;
      case TIFFTAG_RESOLUTIONUNIT: unit = integer(entry); break;
      default: break;
    }
  }
  exif.resolution = resolution_from_tags(x, y, unit);
  return exif;
}

}  // namespace fourcorner::io
