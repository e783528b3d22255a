#pragma once

#include "desktop/paint/chrome.hpp"
#include "desktop/paint/panes.hpp"

namespace fourcorner::app::viewer {

/// Draws the whole window.
class Painter {
 public:
  /// BGRA, and valid until the next call.
  const cv::Mat4b& paint(const State& state) {
    pixels_.create(state.window);
    Canvas canvas(pixels_);
    canvas.fill(cv::Rect({}, state.window), inks::backdrop);
    const Screen screen = arrange(state);
    panes_.paint(state, screen, canvas);
    paint_chrome(state, screen, canvas);
    return pixels_;
  }

 private:
  cv::Mat4b pixels_;
  PanePainter panes_;
};

}  // namespace fourcorner::app::viewer
