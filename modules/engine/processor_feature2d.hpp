#pragma once

#include <mutex>
#include <opencv2/features2d.hpp>

#include "fourcorner/processor.hpp"

namespace fourcorner {

/// A Processor as a cv::Feature2D. Calls from several threads take turns.
class ProcessorFeature2D final : public cv::Feature2D {
 public:
  ProcessorFeature2D(const FeatureOptions& features, BackendChoice backend,
                     ImageLookup lookup = {});

  /// Do not call this while another thread detects.
  void set_features(const FeatureOptions& features);

  void detectAndCompute(cv::InputArray image, cv::InputArray mask,
                        std::vector<cv::KeyPoint>& keypoints, cv::OutputArray descriptors,
                        bool use_provided_keypoints) override;

  int descriptorSize() const override { return is_orb() ? 32 : 0; }
  int descriptorType() const override { return CV_8U; }
  int defaultNorm() const override { return cv::NORM_HAMMING; }
  bool empty() const override { return false; }
  cv::String getDefaultName() const override {
    return is_orb() ? "fourcorner.ORB" : "fourcorner.FAST";
  }

 private:
  bool is_orb() const { return features_.detector == Detector::orb; }

  FeatureOptions features_;
  std::mutex mutex_;
  Processor processor_;
};

}  // namespace fourcorner
