#pragma once

#include "io/image/exif.hpp"
#include "io/image/orientation.hpp"

namespace fourcorner::io {

/// Holds what a photo's file says beside its pixels, as its reader finds it.
struct StillHeader {
  ImageInfo info{};
  FileTags tags{};
  Exif exif{};

  /// JPEG's and PNG's densities give only the pixel aspect where they have no unit.
  void set_aspect(std::int64_t x_density, std::int64_t y_density) {
    if (x_density > 0 && y_density > 0 && x_density != y_density)
      info.pixel_aspect = {static_cast<int>(y_density), static_cast<int>(x_density)};
  }

  /// The format's own resolution counts before EXIF's.
  ImageInfo stored_info() const {
    ImageInfo stored = info;
    if (!stored.resolution.known()) stored.resolution = exif.resolution;
    stored.tags = std::make_shared<FileTags>(tags);
    return stored;
  }

  Frame upright_frame(const cv::Mat& image, ImageAllocator& allocator) const {
    Frame frame{.image = image, .info = stored_info()};
    turn_upright(frame, exif.orientation, allocator);
    return frame;
  }
};

}  // namespace fourcorner::io
