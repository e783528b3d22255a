#pragma once

#include "fourcorner/filters.hpp"
#include "viewer/show/pyramid.hpp"
#include "viewer/show/viewport.hpp"

namespace fourcorner::app::desktop {

/// Colours a spectrum by its level and by the filters' gain, which it keeps from frame to frame.
class SpectrumPicture {
 public:
  cv::Mat4b of(const viewer::Pyramid& spectrum, const std::vector<Filter>& filters,
               const cv::Mat1f& kernel_gain, const viewer::Viewport& pixels);

 private:
  std::vector<Filter> filters_;
  cv::Mat1f kernel_gain_;
  cv::Rect2d whole_;
  cv::Mat1b shades_;
};

}  // namespace fourcorner::app::desktop
