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
  // MAGSAC's limit is for the pairs that shape the matrix. Looser ones would tilt it.
  if (model == MatchModel::fundamental)
    return cv::findFundamentalMat(from, to, cv::USAC_MAGSAC, max_error / 6, 0.999);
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

struct Fit {
  cv::Mat matrix;  ///< It is empty if there is none.
  std::vector<std::uint8_t> inliers;
  int count = 0;
};

Fit fit_with_inliers(MatchModel model, const Points& from, const Points& to, double max_error) {
  if (std::ssize(from) < least_inliers(model)) return {};
  Fit found{fit(model, from, to, max_error), std::vector<std::uint8_t>(from.size())};
  if (found.matrix.size() != cv::Size(3, 3)) return {};
  // OpenCV marks its inliers before it refines the matrix.
  const cv::Matx33d refined = found.matrix;
  for (std::size_t i = 0; i < from.size(); ++i)
    found.count += found.inliers[i] = error_of(model, refined, from[i], to[i]) <= max_error ? 1 : 0;
  return found.count < least_inliers(model) ? Fit{} : found;
}

}  // namespace

void fit_model(const std::vector<cv::KeyPoint>& keypoints, MatchModel model, double max_error,
               Matches& matches) {
  // A fundamental matrix also admits the wrong pairs that lie along its lines, so even in a flat
  // scene it has somewhat more inliers.
  constexpr double flat_share = 0.9;
  Points from;
  Points to;
  for (const cv::DMatch& pair : matches.pairs) {
    from.push_back(matches.other_keypoints[pair.trainIdx].pt);
    to.push_back(keypoints[pair.queryIdx].pt);
  }
  const bool chooses = model == MatchModel::automatic;
  Fit best;
  if (model != MatchModel::fundamental) {
    best = fit_with_inliers(chooses ? MatchModel::homography : model, from, to, max_error);
    matches.homography = best.matrix;
  }
  if (model == MatchModel::fundamental ||
      (chooses && best.count < flat_share * static_cast<double>(from.size()))) {
    if (Fit deep = fit_with_inliers(MatchModel::fundamental, from, to, max_error);
        best.count < flat_share * deep.count) {
      matches.fundamental = deep.matrix;
      best = std::move(deep);
    }
  }
  matches.inliers = std::move(best.inliers);
  matches.inliers.resize(from.size());
}

}  // namespace fourcorner::motion
