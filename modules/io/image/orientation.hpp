#pragma once

#include "fourcorner/frame.hpp"
#include "io/file_tags.hpp"

namespace fourcorner::io {

/// Returns whether an EXIF orientation makes rows into columns.
inline bool transposes(int orientation) { return orientation >= 5 && orientation <= 8; }

/// Makes the frame as viewers show it, given its EXIF or TIFF orientation, and updates its info.
void turn_upright(Frame& frame, int orientation, ImageAllocator& allocator);

/// Where a warp, which leads from a result's pixels to an input's, puts a point of the input.
cv::Point2d moved_by(const cv::Matx23d& warp, cv::Point2d point);

/// Where the places that a file's tags name lie once its pixels are turned upright and aligned.
struct Relocation {
  const ImageInfo& info;
  cv::Size shown;

  bool moves() const;
  cv::Size upright() const { return info.uncropped.empty() ? shown : info.uncropped; }
  cv::Size stored() const;
  cv::Point2d place(cv::Point2d point) const;
  cv::Size2d extent(cv::Size2d size) const;
  /// EXIF's subject is a centre, and then perhaps a diameter, or a width and a height.
  std::vector<std::uint64_t> subject(std::vector<std::uint64_t> numbers) const;
};

}  // namespace fourcorner::io
