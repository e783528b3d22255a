#pragma once

// FAST and ORB as OpenCV's own classes, so that a program switches by changing one line:
//
//     cv::Ptr<cv::ORB> orb = fourcorner::create_orb(2000);  // was cv::ORB::create(2000)
//
// Each takes a GPU if there is one. Calls that detect may come from several threads, and take
// turns.

#include <opencv2/features2d.hpp>

#include "fourcorner/options.hpp"

namespace fourcorner {

/// The defaults are those of cv::FastFeatureDetector::create.
cv::Ptr<cv::Feature2D> create_fast(int threshold = 10, bool nonmax = true);

/// The arguments of cv::ORB::create, with its defaults; cv::ORB's setters change them too. Our
/// kernels take a scale from 1.01 to 2, up to 16 levels and any threshold, with the defaults for
/// the five arguments in between. With other values, cv::ORB itself does the work, on the CPU.
cv::Ptr<cv::ORB> create_orb(int max_count = 500, double scale = 1.2, int levels = 8,
                            int edge_threshold = 31, int first_level = 0, int wta_k = 2,
                            cv::ORB::ScoreType score_type = cv::ORB::HARRIS_SCORE,
                            int patch_size = 31, int fast_threshold = 20);

/// With a grid, a cap or any other of the feature settings.
cv::Ptr<cv::Feature2D> create_detector(const FeatureOptions& features,
                                       BackendChoice backend = BackendChoice::automatic);

}  // namespace fourcorner
