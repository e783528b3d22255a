#include "io/drawing.hpp"

#include <opencv2/imgproc.hpp>
#include <utility>

namespace fourcorner::io {

cv::Mat with_black_at_zero(const cv::Mat& image, const ImageInfo& info) {
  if (!info.zero_is_white || image.depth() > CV_16U) return image;
  cv::Mat negative = image.clone();
  cv::Mat grey;
  cv::extractChannel(image, grey, 0);
  cv::insertChannel(~grey, negative, 0);
  return negative;
}

cv::Mat to_display(const cv::Mat& image, int input_depth) {
  cv::Mat color(image.size(), CV_MAKETYPE(image.depth(), 3));
  const int step = image.channels() >= 3 ? 1 : 0;
  cv::mixChannels(image, color, {0, 0, step, 1, 2 * step, 2});
  if (input_depth != CV_8U) {
    cv::normalize(color, color, 0, 255, cv::NORM_MINMAX, CV_8U);
  } else if (color.depth() != CV_8U) {
    color.convertTo(color, CV_8U);
  }
  return color;
}

cv::Mat draw_overlay(const Result& result) {
  cv::Mat picture = to_display(result.filtered, CV_MAT_DEPTH(result.input.type()));
  if (result.info.zero_is_white) picture = ~picture;
  const cv::Scalar green(120, 255, 60);
  const cv::Scalar yellow(40, 225, 255);
  // Tracks stand in for the corners that they began at.
  if (result.tracks.empty()) {
    for (const cv::KeyPoint& point : result.keypoints)
      cv::circle(picture, point.pt, 3 + point.octave, green);
  }
  for (const Track& track : result.tracks) {
    cv::Point2f from = track.point;
    for (const cv::Point2f& to : track.tail)
      cv::line(picture, std::exchange(from, to), to, yellow, 1, cv::LINE_AA);
    cv::circle(picture, track.point, 3, green);
  }
  const Matches& matches = result.matches;
  for (std::size_t i = 0; i < matches.pairs.size(); ++i) {
    if (matches.inliers[i] == 0) continue;
    const cv::DMatch& pair = matches.pairs[i];
    cv::line(picture, matches.other_keypoints[pair.trainIdx].pt, result.keypoints[pair.queryIdx].pt,
             yellow, 1, cv::LINE_AA);
  }
  return picture;
}

}  // namespace fourcorner::io
