#pragma once

#include <array>
#include <opencv2/core/mat.hpp>

namespace fourcorner {

/// The colour planes of a YUV frame. Their samples are scaled to 8 or 16 bits, as its luma is.
struct Chroma {
  std::array<cv::Mat, 2> planes{};  ///< U and V.
  int halves_across = 1;
  int halves_down = 1;
  int location = 0;  ///< An AVChromaLocation.
};

}  // namespace fourcorner
