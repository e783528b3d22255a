#include "motion/homography.hpp"

#include <opencv2/calib3d.hpp>

namespace fourcorner::motion {

void fit_homography(const std::vector<cv::KeyPoint>& keypoints, double max_error,
                    Matches& matches) {
  // Any four pairs fit a homography, so it takes more for one to mean something.
  constexpr int min_inliers = 8;
  std::vector<cv::Point2f> from;
  std::vector<cv::Point2f> to;
  for (const cv::DMatch& pair : matches.pairs) {
    from.push_back(matches.other_keypoints[pair.trainIdx].pt);
    to.push_back(keypoints[pair.queryIdx].pt);
  }
  if (from.size() >= min_inliers)
    matches.homography = cv::findHomography(from, to, cv::RANSAC, max_error, matches.inliers);
  if (!matches.homography.empty() && cv::countNonZero(matches.inliers) >= min_inliers) return;
  matches.homography.release();
  matches.inliers.assign(from.size(), 0);
}

}  // namespace fourcorner::motion
