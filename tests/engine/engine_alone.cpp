// A program of `engine` and `settings` alone, as a binding for another language would be.

#include <opencv2/core.hpp>

#include "fourcorner/processor.hpp"
#include "fourcorner/settings.hpp"

int main() {
  cv::Mat1b dots(32, 64, 10);
  dots(16, 16) = dots(16, 48) = 200;
  cv::Mat1b left_half(dots.size(), 0);
  left_half.colRange(0, 32) = 1;
  fourcorner::Processor processor(fourcorner::parse_options("features: {mask: in_memory}"),
                                  [&](const std::string& /*path*/) { return left_half; });
  const std::vector<cv::KeyPoint> corners = processor.process(dots).keypoints;
  return corners.size() == 1 && corners[0].pt == cv::Point2f(16, 16) ? 0 : 1;
}
