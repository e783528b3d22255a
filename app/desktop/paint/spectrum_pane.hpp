#pragma once

#include "desktop/paint/canvas.hpp"
#include "desktop/screen.hpp"

namespace fourcorner::app::viewer {

/// The spectrum in colour where the filters pass it, and dim and blue where they stop it.
class SpectrumPicture {
 public:
  cv::Mat4b of(const State& state, const Viewport& viewport);

 private:
  std::vector<Filter> filters_;
  cv::Rect2d whole_;
  cv::Mat1b shades_;  ///< The gain at each pixel, as a row of the palette.
};

/// The axes, the peaks, the notches, and what is under the pointer.
void mark_spectrum(const State& state, const Pane& pane, Canvas& canvas);

/// Frequency, period and angle.
std::string describe_frequency(cv::Point2d frequency);

}  // namespace fourcorner::app::viewer
