#include "io/image/orientation.hpp"

#include <opencv2/core.hpp>

namespace fourcorner::io {

void turn_upright(Frame& frame, int orientation, ImageAllocator& allocator) {
  if (orientation < 2 || orientation > 8) return;
  const cv::Mat stored = frame.image;
  const bool transposed = orientation >= 5;
  cv::Mat shown = allocator.allocate(
      transposed ? cv::Size(stored.rows, stored.cols) : stored.size(), stored.type());
  if (transposed) cv::transpose(stored, shown);
  // After any transposing: nothing, left to right, both ways, top to bottom.
  const int flip = (orientation - 1) % 4;
  constexpr int flip_codes[] = {0, 1, -1, 0};
  if (flip != 0) cv::flip(transposed ? shown : stored, shown, flip_codes[flip]);
  frame.image = shown;
  if (transposed) std::swap(frame.info.resolution.x, frame.info.resolution.y);
}

}  // namespace fourcorner::io
