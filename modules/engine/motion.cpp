#include "engine/motion.hpp"

#include <opencv2/calib3d.hpp>

namespace fourcorner {
namespace {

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

}  // namespace

void MotionTracker::complete(const Snapshot& settings, Result& result) {
  const MatchOptions& options = settings.options.features.match;
  if (options.against != MatchTarget::previous || result.input.starts_sequence) forget_previous();
  Matches& matches = result.matches;
  if (options.against == MatchTarget::reference) {
    matches.other_keypoints = settings.reference_keypoints;
  } else if (previous_) {
    matches.other_keypoints = std::move(*previous_);
  } else {
    matches.pairs.clear();
  }
  if (options.against == MatchTarget::previous) previous_ = result.keypoints;
  fit_homography(result.keypoints, options.max_error, matches);
}

}  // namespace fourcorner
