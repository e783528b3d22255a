#include "viewer/show/pyramid.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace fourcorner::app::viewer {
namespace {

/// Halving stops here, since no pane is much smaller.
constexpr int smallest_side = 400;
/// Pixels this large are drawn as squares.
constexpr double min_square = 3;

cv::Mat halved(const cv::Mat& image, Pyramid::Halving halving) {
  const cv::Size half = image.size() / 2;
  cv::Mat even = image(cv::Rect({}, half * 2));
  cv::Mat smaller;
  if (halving == Pyramid::Halving::mean) {
    cv::resize(even, smaller, half, 0, 0, cv::INTER_AREA);
    return smaller;
  }
  cv::Mat highest;
  cv::dilate(even, highest, cv::Mat::ones(2, 2, CV_8U), {0, 0});
  cv::resize(highest, smaller, half, 0, 0, cv::INTER_NEAREST);
  return smaller;
}

}  // namespace

Pyramid::Pyramid(const cv::Mat& image, Halving halving) : levels_{image}, halving_(halving) {
  while (std::max(levels_.back().cols, levels_.back().rows) > smallest_side &&
         std::min(levels_.back().cols, levels_.back().rows) > 1)
    levels_.push_back(halved(levels_.back(), halving));
}

cv::Mat Pyramid::resampled(cv::Rect2d whole, cv::Rect visible, int depth) const {
  const cv::Mat& level =
      *std::find_if(levels_.begin(), levels_.end() - 1, [&](const cv::Mat& each) {
        return each.cols <= 2 * whole.width || each.rows <= 2 * whole.height;
      });
  const cv::Point2d scale(whole.width / level.cols, whole.height / level.rows);
  const auto to_level = [&](double pixel, double origin, double each, int length) {
    return std::clamp((pixel - origin) / each, 0.0, 1.0 * length);
  };
  const cv::Rect crop(cv::Point(cvFloor(to_level(visible.x, whole.x, scale.x, level.cols - 1)),
                                cvFloor(to_level(visible.y, whole.y, scale.y, level.rows - 1))),
                      cv::Point(cvCeil(to_level(visible.br().x, whole.x, scale.x, level.cols)),
                                cvCeil(to_level(visible.br().y, whole.y, scale.y, level.rows))));
  const auto to_window = [&](cv::Point corner) {
    return cv::Point(whole.tl() + cv::Point2d(corner.x * scale.x, corner.y * scale.y));
  };
  const cv::Rect covered = cv::Rect(to_window(crop.tl()), to_window(crop.br())) | visible;

  cv::Mat part = level(crop | cv::Rect(crop.tl(), cv::Size(1, 1)));
  if (halving_ == Halving::maximum) {
    cv::Mat highest;
    cv::dilate(part, highest,
               cv::Mat::ones(cvCeil(1 / scale.y) | 1, cvCeil(1 / scale.x) | 1, CV_8U));
    part = highest;
  }
  if (depth >= 0 && depth != part.depth()) part.convertTo(part, depth);
  cv::Mat shown;
  cv::resize(part, shown, covered.size(), 0, 0,
             std::min(scale.x, scale.y) >= min_square ? cv::INTER_NEAREST : cv::INTER_LINEAR);
  return shown(visible - covered.tl());
}

}  // namespace fourcorner::app::viewer
