#pragma once

// GeoTIFF's tags that say where on Earth a pixel lies.

#include "io/file_tags.hpp"

namespace fourcorner::io {

bool is_georeferenced(const TiffDirectory& fields);
/// An aligned picture lies where its reference does, if that says where. It starts at `corner`.
void place_like(const ImageInfo& reference, cv::Point corner, ImageInfo& aligned);
/// Makes the tags true of a picture that was warped. `warp` leads from its pixels to the old ones.
void move_geo_tags(TiffDirectory& fields, const cv::Matx23d& warp);

}  // namespace fourcorner::io
