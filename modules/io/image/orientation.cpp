#include "io/image/orientation.hpp"

#include <opencv2/core.hpp>

namespace fourcorner::io {

void turn_upright(Frame& frame, int orientation, ImageAllocator& allocator) {
  if (orientation < 2 || orientation > 8) return;
  const cv::Mat stored = frame.image;
  const bool transposed = transposes(orientation);
  cv::Mat shown = allocator.allocate(
      transposed ? cv::Size(stored.rows, stored.cols) : stored.size(), stored.type());
  if (transposed) cv::transpose(stored, shown);
  // The flips that follow any transposing are none, left to right, both ways and top to bottom.
  const int flip = (orientation - 1) % 4;
  constexpr int flip_codes[] = {0, 1, -1, 0};
  if (flip != 0) cv::flip(transposed ? shown : stored, shown, flip_codes[flip]);
  frame.image = shown;

  ImageInfo& info = frame.info;
  info.orientation = orientation;
  if (transposed) {
    std::swap(info.resolution.x, info.resolution.y);
    if (info.pixel_aspect.width > 0) std::swap(info.pixel_aspect.width, info.pixel_aspect.height);
    // Its fields are columns now.
    info.field_order = FieldOrder::progressive;
  } else if (flip >= 2 && shown.rows % 2 == 0 && info.field_order != FieldOrder::progressive) {
    const bool was_top = info.field_order == FieldOrder::top_first;
    info.field_order = was_top ? FieldOrder::bottom_first : FieldOrder::top_first;
  }
}

cv::Point2d moved_by(const cv::Matx23d& warp, cv::Point2d point) {
  const cv::Vec2d moved =
      warp.get_minor<2, 2>(0, 0).inv() * cv::Vec2d(point.x - warp(0, 2), point.y - warp(1, 2));
  return {moved[0], moved[1]};
}

bool Relocation::moves() const {
  return info.orientation != 1 || info.warp != cv::Matx23d::eye() || upright() != shown;
}

cv::Size Relocation::stored() const {
  const cv::Size size = upright();
  return transposes(info.orientation) ? cv::Size(size.height, size.width) : size;
}

cv::Point2d Relocation::place(cv::Point2d point) const {
  if (transposes(info.orientation)) std::swap(point.x, point.y);
  const int flip = (info.orientation - 1) % 4;
  if (flip == 1 || flip == 2) point.x = upright().width - 1 - point.x;
  if (flip >= 2) point.y = upright().height - 1 - point.y;
  return moved_by(info.warp, point);
}

cv::Size2d Relocation::extent(cv::Size2d size) const {
  if (transposes(info.orientation)) std::swap(size.width, size.height);
  return size * info.zoom;
}

std::vector<std::uint64_t> Relocation::subject(std::vector<std::uint64_t> numbers) const {
  if (numbers.size() < 2 || numbers.size() > 4) return numbers;
  const auto real = [&](std::size_t i) { return static_cast<double>(numbers[i]); };
  const cv::Point2d centre = place({real(0), real(1)});
  const cv::Size2d size =
      numbers.size() > 2 ? extent({real(2), real(numbers.size() - 1)}) : cv::Size2d();
  const double moved[]{centre.x, centre.y, size.width, size.height};
  for (std::size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = cv::saturate_cast<std::uint16_t>(moved[i]);
  return numbers;
}

}  // namespace fourcorner::io
