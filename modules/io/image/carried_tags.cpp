#include "io/image/carried_tags.hpp"

#include "core/input_file.hpp"
#include "io/image/exif.hpp"
#include "io/image/tiff_tags.hpp"
#include "io/image/xmp.hpp"

namespace fourcorner::io {
namespace {

std::string fitting_profile(const cv::Mat& image, const FileTags& tags, Warnings& warnings) {
  constexpr std::size_t space_at = 16;
  const std::string& profile = tags.icc_profile;
  if (profile.empty()) return {};
  const std::string_view space = image.channels() < 3 ? "GRAY" : "RGB ";
  if (profile.size() > space_at && profile.compare(space_at, 4, space) == 0) return profile;
  warnings.left_behind(std::string("the colour profile, which is not one for ") +
                       (image.channels() < 3 ? "grey" : "RGB") + " pixels");
  return {};
}

void restate_fields(TiffDirectory& fields, const Relocation& moved) {
  const double zoom = moved.info.zoom;
  for (TiffField& field : fields) {
    restate_fields(field.directory, moved);
    const bool is_resolution =
        field.tag == TIFFTAG_XRESOLUTION || field.tag == TIFFTAG_YRESOLUTION ||
        field.tag == EXIFTAG_FOCALPLANEXRESOLUTION || field.tag == EXIFTAG_FOCALPLANEYRESOLUTION;
    if (is_resolution && field.fraction() > 0 && zoom != 1)
      field = fraction_field(field.tag, field.fraction() * zoom);
    if (field.tag != EXIFTAG_SUBJECTAREA && field.tag != EXIFTAG_SUBJECTLOCATION) continue;
    std::vector<std::uint64_t> numbers(field.count());
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = field.number(i);
    field = numbers_field(field.tag, TIFF_SHORT, moved.subject(numbers));
  }
}

TiffDirectory moved_tiff_fields(const Relocation& moved) {
  const FileTags& tags = tags_of(moved.info);
  TiffDirectory fields = tags.tiff;
  if (moved.moves()) restate_fields(fields, moved);
  if (!tags.is_placed) move_geo_tags(fields, moved.info.warp);
  return fields;
}

std::string exif_from_tiff(TiffDirectory fields, Warnings& warnings) {
  const std::string remedy = ", which only TIFF can hold";
  if (is_georeferenced(fields)) warnings.left_behind("the GeoTIFF tags" + remedy);
  if (find_field(fields, TIFFTAG_COLORMAP) != nullptr)
    warnings.left_behind("the display LUT" + remedy);
  std::erase_if(fields, [](const TiffField& field) { return field.tag == TIFFTAG_COLORMAP; });
  if (std::erase_if(fields, [](const TiffField& field) { return !belongs_in_exif(field.tag); }) > 0)
    warnings.left_behind("private tags" + remedy);
  // The format's own header holds a known resolution, so that alone needs no EXIF.
  if (std::all_of(fields.begin(), fields.end(), is_resolution_field)) return {};
  const std::string header = tiff_header({});
  return header + encode_directory(std::move(fields), {}, header.size());
}

void add_resolution(const ImageInfo& info, TiffDirectory& fields) {
  const Resolution& resolution = info.resolution;
  const auto add = [&](double x, double y, std::uint64_t unit) {
    fields.push_back(fraction_field(TIFFTAG_XRESOLUTION, x));
    fields.push_back(fraction_field(TIFFTAG_YRESOLUTION, y));
    fields.push_back(numbers_field(TIFFTAG_RESOLUTIONUNIT, TIFF_SHORT, {unit}));
  };
  if (resolution.known()) {
    add(resolution.x, resolution.y,
        resolution.unit == ResolutionUnit::inch ? RESUNIT_INCH : RESUNIT_CENTIMETER);
  } else if (info.pixel_aspect.width > 0 && info.pixel_aspect.width != info.pixel_aspect.height) {
    add(info.pixel_aspect.height, info.pixel_aspect.width, RESUNIT_NONE);
  }
}

std::string as_description(const std::vector<FileTags::Text>& texts) {
  if (texts.size() == 1) return texts.front().value;
  std::string description;
  for (const FileTags::Text& text : texts) description += text.key + ": " + text.value + "\n";
  return description;
}

}  // namespace

std::string iptc_without_preview(std::string_view record) {
  std::string kept;
  // A data set has a mark, two numbers and its size. A long one has the size of its size there.
  while (record.size() >= 5 && record[0] == 0x1C) {
    const std::size_t stated = read_number(record, 3, 2, true);
    const std::size_t extra = stated > 0x7FFF ? std::min<std::size_t>(stated & 0x7FFF, 4) : 0;
    const std::size_t bytes =
        5 + extra + (extra > 0 ? read_number(record, 5, extra, true) : stated);
    const std::size_t kind = read_number(record, 1, 2, true);
    if (kind < (2 << 8) + 200 || kind > (2 << 8) + 202) kept += record.substr(0, bytes);
    record.remove_prefix(std::min(bytes, record.size()));
  }
  return kept.append(record);
}

void warn_of_png_chunks(const FileTags& tags, Warnings& warnings) {
  // A picture without colour chunks is taken for sRGB, and a profile overrules such chunks.
  const bool is_color_settled = tags.png_chunks.contains("sRGB") || !tags.icc_profile.empty();
  for (const auto& [type, data] : tags.png_chunks) {
    if (!is_color_settled || (type != "sRGB" && type != "gAMA" && type != "cHRM"))
      warnings.left_behind("the " + type + " tag, which only PNG can hold");
  }
}

PhotoTags tags_for_photo(const cv::Mat& image, const ImageInfo& info, Warnings& warnings) {
  const FileTags& tags = tags_of(info);
  if (info.zero_is_white)
    warnings.add(codes::converted,
                 "the values are inverted, since only TIFF can say that 0 is white");
  const Relocation moved{info, image.size()};
  return {fitting_profile(image, tags, warnings),
          tags.tiff.empty() ? upright_exif(moved, warnings)
                            : exif_from_tiff(moved_tiff_fields(moved), warnings),
          restated_xmp(moved, warnings)};
}

TiffDirectory tags_for_tiff(const cv::Mat& image, const ImageInfo& info, Warnings& warnings) {
  const FileTags& tags = tags_of(info);
  warn_of_png_chunks(tags, warnings);
  const Relocation moved{info, image.size()};
  TiffDirectory fields = moved_tiff_fields(moved);
  if (fields.empty()) {
    fields = upright_exif_fields(moved, warnings);
    std::erase_if(fields, is_resolution_field);
  }
  // A TIFF's own fractions are exact.
  if (std::count_if(fields.begin(), fields.end(), is_resolution_field) <
      (info.resolution.known() ? 3 : 1)) {
    std::erase_if(fields, is_resolution_field);
    add_resolution(info, fields);
  }
  const auto add = [&](std::uint16_t tag, std::uint16_t type, std::string bytes) {
    if (!bytes.empty() && find_field(fields, tag) == nullptr)
      fields.push_back({tag, type, std::move(bytes)});
  };
  add(TIFFTAG_ICCPROFILE, TIFF_UNDEFINED, fitting_profile(image, tags, warnings));
  add(TIFFTAG_XMLPACKET, TIFF_BYTE, restated_xmp(moved, warnings));
  add(TIFFTAG_RICHTIFFIPTC, TIFF_UNDEFINED, iptc_without_preview(tags.iptc));
  if (tags.texts.empty()) return fields;
  if (find_field(fields, TIFFTAG_IMAGEDESCRIPTION) != nullptr)
    warnings.left_behind("the comments, since a TIFF has only one description");
  add(TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, as_description(tags.texts) + '\0');
  return fields;
}

}  // namespace fourcorner::io
