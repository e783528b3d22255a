#include "io/image/tiff_directory.hpp"

#include <tiffio.h>

#include <cmath>
#include <numeric>

#include "core/input_file.hpp"

namespace fourcorner::io {
namespace {

/// Returns the bytes in one value, or 0 for a type that TIFF does not have.
std::size_t width_of(std::uint16_t type) {
  return type == 0 || type > TIFF_IFD8 ? 0 : TIFFDataWidth(static_cast<TIFFDataType>(type));
}

bool points_to_directory(std::uint16_t tag) {
  return tag == TIFFTAG_EXIFIFD || tag == TIFFTAG_GPSIFD || tag == TIFFTAG_INTEROPERABILITYIFD;
}

/// Returns "" unless the file has all of those bytes.
std::string bytes_at(InputFile& file, std::uint64_t at, std::uint64_t bytes) {
  if (at > INT64_MAX / 2) return {};
  file.seek(at);
  std::string value = file.read(bytes);
  return value.size() == bytes ? value : std::string();
}

TiffDirectory read_nested(InputFile& file, TiffFlavor flavor, std::uint64_t at,
                          bool (*wanted)(std::uint16_t, std::uint16_t), int levels_left) {
  constexpr std::uint64_t max_entries = 4096;
  constexpr std::uint64_t max_value_bytes = 1 << 28;
  const std::size_t wide = flavor.offset_bytes();
  const auto number = [&](std::string_view bytes, std::size_t place, std::size_t size) {
    return read_number(bytes, place, size, flavor.is_big_endian);
  };
  const std::uint64_t count =
      number(bytes_at(file, at, flavor.count_bytes()), 0, flavor.count_bytes());
  const std::string entries = bytes_at(file, at + flavor.count_bytes(),
                                       std::min(count, max_entries) * flavor.entry_bytes());
  TiffDirectory directory;
  for (std::size_t entry = 0; entry < entries.size(); entry += flavor.entry_bytes()) {
    TiffField& field = directory.emplace_back();
    field.tag = static_cast<std::uint16_t>(number(entries, entry, 2));
    field.type = static_cast<std::uint16_t>(number(entries, entry + 2, 2));
    const std::size_t width = width_of(field.type);
    const std::uint64_t values = number(entries, entry + 4, wide);
    if (width == 0 || values > max_value_bytes / width || !wanted(field.tag, field.type)) continue;
    field.read_at = number(entries, entry + 4 + wide, wide);
    field.bytes = values * width <= wide ? entries.substr(entry + 4 + wide, values * width)
                                         : bytes_at(file, field.read_at, values * width);
    const bool is_fraction = field.type == TIFF_RATIONAL || field.type == TIFF_SRATIONAL;
    if (flavor.is_big_endian)
      swap_bytes(field.bytes.data(), field.bytes.size(), is_fraction ? 4 : width);
    if (!points_to_directory(field.tag)) continue;
    const auto all = [](std::uint16_t /*tag*/, std::uint16_t /*type*/) { return true; };
    if (levels_left > 0 && field.number() != 0)
      field.directory = read_nested(file, flavor, field.number(), all, levels_left - 1);
    field.bytes.clear();
  }
  return directory;
}

}  // namespace

std::uint64_t TiffField::count() const {
  return bytes.size() / std::max<std::size_t>(width_of(type), 1);
}

std::uint64_t TiffField::number(std::size_t index) const {
  return read_number(bytes, index * width_of(type), width_of(type), false);
}

double TiffField::fraction() const {
  const auto part = [&](std::size_t at) {
    return static_cast<double>(read_number(bytes, at, 4, false));
  };
  return type == TIFF_RATIONAL && part(4) > 0 ? part(0) / part(4) : 0;
}

TiffField numbers_field(std::uint16_t tag, std::uint16_t type,
                        const std::vector<std::uint64_t>& numbers) {
  TiffField field{tag, type};
  for (const std::uint64_t number : numbers) field.bytes += little_endian(number, width_of(type));
  return field;
}

TiffField text_field(std::uint16_t tag, const std::string& text) {
  return {tag, TIFF_ASCII, text + '\0'};
}

TiffField fraction_field(std::uint16_t tag, double value) {
  value = value > 0 ? std::min<double>(value, UINT32_MAX) : 0;
  std::int64_t below = 1000000000;
  while (below > 1 && value * static_cast<double>(below) > UINT32_MAX) below /= 10;
  const std::int64_t above = std::llround(value * static_cast<double>(below));
  const std::int64_t common = std::gcd(above, below);
  return {tag, TIFF_RATIONAL, little_endian(above / common, 4) + little_endian(below / common, 4)};
}

const TiffField* find_field(const TiffDirectory& directory, std::uint16_t tag) {
  const auto found = std::ranges::find(directory, tag, &TiffField::tag);
  return found == directory.end() ? nullptr : &*found;
}

TiffDirectory read_directory(InputFile& file, TiffFlavor flavor, std::uint64_t at,
                             bool (*wanted)(std::uint16_t, std::uint16_t)) {
  return read_nested(file, flavor, at, wanted, 2);
}

void swap_bytes(char* begin, std::size_t bytes, std::size_t group) {
  for (std::size_t at = 0; at + group <= bytes; at += group)
    std::reverse(begin + at, begin + at + group);
}

std::string little_endian(std::uint64_t number, std::size_t bytes) {
  std::string encoded;
  for (std::size_t i = 0; i < bytes; ++i) encoded += static_cast<char>(number >> (8 * i));
  return encoded;
}

std::string tiff_header(TiffFlavor flavor) {
  if (!flavor.is_big) return "II" + little_endian(TIFF_VERSION_CLASSIC, 2) + little_endian(8, 4);
  return "II" + little_endian(TIFF_VERSION_BIG, 2) + little_endian(8, 4) + little_endian(16, 8);
}

std::uint64_t link_within(const TiffDirectory& directory, TiffFlavor flavor) {
  return flavor.count_bytes() + directory.size() * flavor.entry_bytes();
}

std::string encode_directory(TiffDirectory directory, TiffFlavor flavor, std::uint64_t at) {
  std::ranges::stable_sort(directory, {}, &TiffField::tag);
  const std::size_t wide = flavor.offset_bytes();
  const std::uint64_t values_at = at + link_within(directory, flavor) + wide;
  std::string entries = little_endian(directory.size(), flavor.count_bytes());
  std::string values;
  for (TiffField& field : directory) {
    const std::uint64_t here = values_at + values.size();
    if (!field.directory.empty()) {
      values += encode_directory(std::move(field.directory), flavor, here);
      field = numbers_field(field.tag, flavor.is_big ? TIFF_IFD8 : TIFF_LONG, {here});
    }
    entries += little_endian(field.tag, 2) + little_endian(field.type, 2) +
               little_endian(field.count(), wide);
    if (field.bytes.size() <= wide) {
      entries += field.bytes + std::string(wide - field.bytes.size(), '\0');
    } else {
      entries += little_endian(here, wide);
      values += field.bytes + std::string(field.bytes.size() % 2, '\0');
    }
  }
  return entries + little_endian(0, wide) + values;
}

}  // namespace fourcorner::io
