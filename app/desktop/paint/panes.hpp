#pragma once

#include <map>

#include "desktop/paint/pictures.hpp"
#include "desktop/paint/spectrum_pane.hpp"

namespace fourcorner::app::viewer {

/// Draws the panes with their captions. It keeps the pictures, so that moving the pointer is cheap.
class PanePainter {
 public:
  void paint(const State& state, const Screen& screen, Canvas& canvas);

 private:
  struct Inputs {
    std::int64_t result = -1;
    cv::Rect2d whole{};
    cv::Rect visible{};
    bool shows_features = false;
    bool operator==(const Inputs&) const = default;
  };
  struct Kept {
    Inputs inputs;
    cv::Mat4b picture;
  };

  const cv::Mat4b& picture(const State& state, Layout content, const Viewport& viewport);
  void paint_wipe(const State& state, const Pane& pane, Canvas& canvas);
  std::string remark(const State& state, const Pane& pane) const;

  std::map<Layout, Kept> kept_;
  SpectrumPicture spectrum_;
  std::int64_t range_of_ = -1;
  ValueRange range_;
  ValueRange removed_range_;
};

}  // namespace fourcorner::app::viewer
