#include "io/image/geo_tags.hpp"

#include <cstring>
#include <opencv2/core.hpp>
#include <span>

#include "io/image/orientation.hpp"

namespace fourcorner::io {
namespace {

constexpr std::uint16_t scale_tag = 33550;
constexpr std::uint16_t ties_tag = 33922;
constexpr std::uint16_t matrix_tag = 34264;
constexpr std::uint16_t keys_tag = 34735;
constexpr std::uint16_t key_texts_tag = 34737;
constexpr std::uint16_t polynomials_tag = 50844;

bool is_geo_field(const TiffField& field) {
  return field.tag == scale_tag || field.tag == ties_tag || field.tag == matrix_tag ||
         (field.tag >= keys_tag && field.tag <= key_texts_tag) || field.tag == polynomials_tag;
}

std::vector<double> doubles_in(const TiffDirectory& fields, std::uint16_t tag) {
  const TiffField* const field = find_field(fields, tag);
  if (field == nullptr || field->type != TIFF_DOUBLE || field->count() == 0) return {};
  std::vector<double> values(field->count());
  std::memcpy(values.data(), field->bytes.data(), values.size() * sizeof(double));
  return values;
}

void set_doubles(TiffDirectory& fields, std::uint16_t tag, std::span<const double> values) {
  std::erase_if(fields, [&](const TiffField& field) { return field.tag == tag; });
  if (values.empty()) return;
  fields.push_back(
      {tag, TIFF_DOUBLE, {reinterpret_cast<const char*>(values.data()), values.size_bytes()}});
}

/// The raster's coordinates of the first pixel's centre.
double first_centre(const TiffDirectory& fields) {
  constexpr int raster_type = 1025;
  constexpr int pixel_is_point = 2;
  const TiffField* const keys = find_field(fields, keys_tag);
  for (std::size_t at = 4; keys != nullptr && at < keys->count(); at += 4) {
    if (keys->number(at) == raster_type && keys->number(at + 3) == pixel_is_point) return 0;
  }
  return 0.5;
}

}  // namespace

bool is_georeferenced(const TiffDirectory& fields) {
  return find_field(fields, ties_tag) != nullptr || find_field(fields, matrix_tag) != nullptr;
}

void place_like(const ImageInfo& reference, cv::Point corner, ImageInfo& aligned) {
  if (!is_georeferenced(tags_of(reference).tiff)) return;
  const auto tags = std::make_shared<FileTags>(tags_of(aligned));
  std::erase_if(tags->tiff, is_geo_field);
  std::ranges::copy_if(tags_of(reference).tiff, std::back_inserter(tags->tiff), is_geo_field);
  move_geo_tags(tags->tiff, cv::Matx23d(1, 0, corner.x, 0, 1, corner.y));
  tags->is_placed = true;
  aligned.tags = tags;
}

void move_geo_tags(TiffDirectory& fields, const cv::Matx23d& warp) {
  if (warp == cv::Matx23d::eye()) return;
  const double centre = first_centre(fields);
  cv::Matx23d raster = warp;
  for (int row = 0; row < 2; ++row) raster(row, 2) += centre * (1 - warp(row, 0) - warp(row, 1));
  std::vector<double> ties = doubles_in(fields, ties_tag);
  std::vector<double> matrix = doubles_in(fields, matrix_tag);
  const std::vector<double> scale = doubles_in(fields, scale_tag);
  // A scale can say nothing of a turn.
  if (ties.size() >= 6 && scale.size() >= 2 && warp.get_minor<2, 2>(0, 0) != cv::Matx22d::eye()) {
    matrix.assign(16, 0);
    std::tie(matrix[0], matrix[3]) = std::pair(scale[0], ties[3] - ties[0] * scale[0]);
    std::tie(matrix[5], matrix[7]) = std::pair(-scale[1], ties[4] + ties[1] * scale[1]);
    matrix[15] = 1;
    ties.clear();
    set_doubles(fields, scale_tag, {});
  }
  for (std::size_t at = 0; at + 6 <= ties.size(); at += 6) {
    const cv::Point2d moved = moved_by(raster, {ties[at], ties[at + 1]});
    std::tie(ties[at], ties[at + 1]) = std::pair(moved.x, moved.y);
  }
  for (std::size_t at = 0; matrix.size() == 16 && at < 12; at += 4) {
    const cv::Matx13d row = cv::Matx12d(matrix[at], matrix[at + 1]) * raster;
    std::tie(matrix[at], matrix[at + 1]) = std::pair(row(0), row(1));
    matrix[at + 3] += row(2);
  }
  set_doubles(fields, ties_tag, ties);
  set_doubles(fields, matrix_tag, matrix);
}

}  // namespace fourcorner::io
