#pragma once

#include <array>
#include <opencv2/core/mat.hpp>

namespace fourcorner {

/// The colour planes of a YUV frame. Their samples are scaled to 8 or 16 bits, as its luma is.
struct Chroma {
  std::array<cv::Mat, 2> planes{};  ///< U comes before V.
  int halves_across = 1;
  int halves_down = 1;
  int location = 0;  ///< This is an AVChromaLocation.
  cv::Mat luma{};    ///< It is set if the frame's own image is in colour.
};

}  // namespace fourcorner
