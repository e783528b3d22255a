#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

namespace fourcorner::io {

/// A strip of BGRA scenery whose ends join. Nearer ones move faster.
struct Layer {
  cv::Mat pixels;
  int top;
  int speed;  ///< The strip moves this many pixels a frame.
};

struct Scenery {
  cv::Mat sky;  ///< BGR, down to the waterline.
  std::vector<Layer> layers;
};

Scenery paint_scenery(int width, int waterline);

}  // namespace fourcorner::io
