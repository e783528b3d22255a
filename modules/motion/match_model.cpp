#include "motion/match_model.hpp"

#include <opencv2/calib3d.hpp>

namespace fourcorner::motion {
namespace {

using Points = std::vector<cv::Point2f>;

/// Any four pairs fit a homography, and any seven a fundamental matrix, so it takes more for one to
/// mean something.
int least_inliers(MatchModel model) { return model == MatchModel::fundamental ? 16 : 8; }

cv::Mat fit(MatchModel model, const Points& from, const Points& to, double max_error) {
  if (model == MatchModel::homography) return cv::findHomography(from, to, cv::RANSAC, max_error);
  if (model == MatchModel::fundamental)
    return cv::findFundamentalMat(from, to, cv::USAC_ACCURATE, max_error, 0.999);
  cv::Mat matrix = cv::estimateAffinePartial2D(from, to, cv::noArray(), cv::RANSAC, max_error);
  if (!matrix.empty()) matrix.push_back(cv::Mat(cv::Matx13d(0, 0, 1)));
  return matrix;
}

/// Returns the distance in pixels from the mapped point, or the larger of the epipolar distances.
double error_of(MatchModel model, const cv::Matx33d& matrix, cv::Point2f from, cv::Point2f to) {
  const cv::Vec3d here(to.x, to.y, 1);
  const cv::Vec3d mapped = matrix * cv::Vec3d(from.x, from.y, 1);
  if (model != MatchModel::fundamental) return cv::norm(mapped / mapped[2] - here);
  const cv::Vec3d back = matrix.t() * here;
  return std::abs(mapped.dot(here)) /
         std::min(std::hypot(mapped[0], mapped[1]), std::hypot(back[0], back[1]));
}

}  // namespace

void fit_model(const std::vector<cv::KeyPoint>& keypoints, MatchModel model, double max_error,
               Matches& matches) {
  Points from;
  Points to;
  for (const cv::DMatch& pair : matches.pairs) {
    from.push_back(matches.other_keypoints[pair.trainIdx].pt);
    to.push_back(keypoints[pair.queryIdx].pt);
  }
  matches.inliers.assign(from.size(), 0);
  if (std::ssize(from) < least_inliers(model)) return;
  const cv::Mat matrix = fit(model, from, to, max_error);
  if (matrix.size() != cv::Size(3, 3)) return;
  // OpenCV marks its inliers before it refines the matrix.
  const cv::Matx33d refined = matrix;
  std::vector<std::uint8_t> inliers(from.size());
  for (std::size_t i = 0; i < from.size(); ++i)
    inliers[i] = error_of(model, refined, from[i], to[i]) <= max_error ? 1 : 0;
  if (cv::countNonZero(inliers) < least_inliers(model)) return;
  matches.inliers = std::move(inliers);
  (model == MatchModel::fundamental ? matches.fundamental : matches.homography) = matrix;
}

}  // namespace fourcorner::motion
