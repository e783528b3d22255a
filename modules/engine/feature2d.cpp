#include "fourcorner/feature2d.hpp"

#include "engine/processor_feature2d.hpp"

namespace fourcorner {

cv::Ptr<cv::Feature2D> create_fast(int threshold, bool nonmax) {
  return cv::makePtr<ProcessorFeature2D>(FeatureOptions{.threshold = threshold, .nonmax = nonmax},
                                         BackendChoice::automatic);
}

cv::Ptr<cv::Feature2D> create_orb(int max_count, double scale, int levels) {
  return cv::makePtr<ProcessorFeature2D>(
      FeatureOptions{
          .detector = Detector::orb, .max_count = max_count, .levels = levels, .scale = scale},
      BackendChoice::automatic);
}

}  // namespace fourcorner
