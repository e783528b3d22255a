#pragma once

// FAST and ORB as cv::Feature2D, so that an OpenCV program switches by changing one line:
//
//     cv::Ptr<cv::Feature2D> orb = fourcorner::create_orb(2000);  // was cv::ORB::create(2000)
//
// Each takes a GPU if there is one. Calls from several threads take turns.

#include <opencv2/features2d.hpp>

#include "fourcorner/options.hpp"

namespace fourcorner {

/// The defaults are those of cv::FastFeatureDetector::create.
cv::Ptr<cv::Feature2D> create_fast(int threshold = 10, bool nonmax = true);

/// The defaults are those of cv::ORB::create.
cv::Ptr<cv::Feature2D> create_orb(int max_count = 500, double scale = 1.2, int levels = 8);

/// With a grid, a cap or any other of the feature settings.
cv::Ptr<cv::Feature2D> create_detector(const FeatureOptions& features,
                                       BackendChoice backend = BackendChoice::automatic);

}  // namespace fourcorner
