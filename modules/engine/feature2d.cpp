#include "fourcorner/feature2d.hpp"

#include <cmath>
#include <optional>

#include "algo/orb.hpp"
#include "engine/processor_feature2d.hpp"

namespace fourcorner {
namespace {

/// Nothing if our kernels would not give what this cv::ORB does.
std::optional<FeatureOptions> features_like(const cv::ORB& orb) {
  if (orb.getEdgeThreshold() != algo::orb_margin || orb.getFirstLevel() != 0 ||
      orb.getWTA_K() != 2 || orb.getScoreType() != cv::ORB::HARRIS_SCORE ||
      orb.getPatchSize() != algo::orb_patch_size) {
    return std::nullopt;
  }
  // cv::ORB holds a float, in which 1.01 is just out of range. This rounds back to the same float.
  const double scale = std::round(orb.getScaleFactor() * 1e7) / 1e7;
  FeatureOptions features{.detector = Detector::orb,
                          .threshold = orb.getFastThreshold(),
                          .max_count = orb.getMaxFeatures(),
                          .levels = orb.getNLevels(),
                          .scale = scale};
  try {
    validate({.features = features});
    return features;
  } catch (const SettingsError&) {
    const bool makes_sense = features.max_count >= 0 && features.levels > 0 && features.scale > 1;
    if (!makes_sense) throw;
    return std::nullopt;
  }
}

/// Holds its arguments in a real cv::ORB, and passes all work on to the detector that suits them.
class OrbAdapter final : public cv::ORB {
 public:
  explicit OrbAdapter(cv::Ptr<cv::ORB> arguments) : arguments_(std::move(arguments)) {
    choose_worker();
  }

  void choose_worker() {
    const std::optional<FeatureOptions> features = features_like(*arguments_);
    if (!features) {
      worker_ = arguments_;
      return;
    }
    // Some programs change the threshold for every frame, so the back end must outlast that.
    if (ours_) {
      ours_->set_features(*features);
    } else {
      ours_ = cv::makePtr<ProcessorFeature2D>(*features, BackendChoice::automatic);
    }
    worker_ = ours_;
  }

  using cv::ORB::compute;
  using cv::ORB::detect;
  void detect(cv::InputArray image, std::vector<cv::KeyPoint>& keypoints,
              cv::InputArray mask) override {
    worker_->detect(image, keypoints, mask);
  }
  void compute(cv::InputArray image, std::vector<cv::KeyPoint>& keypoints,
               cv::OutputArray descriptors) override {
    worker_->compute(image, keypoints, descriptors);
  }
  void detectAndCompute(cv::InputArray image, cv::InputArray mask,
                        std::vector<cv::KeyPoint>& keypoints, cv::OutputArray descriptors,
                        bool use_provided_keypoints) override {
    worker_->detectAndCompute(image, mask, keypoints, descriptors, use_provided_keypoints);
  }
  int descriptorSize() const override { return worker_->descriptorSize(); }
  int descriptorType() const override { return worker_->descriptorType(); }
  int defaultNorm() const override { return worker_->defaultNorm(); }
  bool empty() const override { return false; }
  cv::String getDefaultName() const override { return worker_->getDefaultName(); }

  int getMaxFeatures() const override { return arguments_->getMaxFeatures(); }
  double getScaleFactor() const override { return arguments_->getScaleFactor(); }
  int getNLevels() const override { return arguments_->getNLevels(); }
  int getEdgeThreshold() const override { return arguments_->getEdgeThreshold(); }
  int getFirstLevel() const override { return arguments_->getFirstLevel(); }
  int getWTA_K() const override { return arguments_->getWTA_K(); }
  ScoreType getScoreType() const override { return arguments_->getScoreType(); }
  int getPatchSize() const override { return arguments_->getPatchSize(); }
  int getFastThreshold() const override { return arguments_->getFastThreshold(); }

  void setMaxFeatures(int value) override { set(&ORB::setMaxFeatures, value); }
  void setScaleFactor(double value) override { set(&ORB::setScaleFactor, value); }
  void setNLevels(int value) override { set(&ORB::setNLevels, value); }
  void setEdgeThreshold(int value) override { set(&ORB::setEdgeThreshold, value); }
  void setFirstLevel(int value) override { set(&ORB::setFirstLevel, value); }
  void setWTA_K(int value) override { set(&ORB::setWTA_K, value); }
  void setScoreType(ScoreType value) override { set(&ORB::setScoreType, value); }
  void setPatchSize(int value) override { set(&ORB::setPatchSize, value); }
  void setFastThreshold(int value) override { set(&ORB::setFastThreshold, value); }

 private:
  template <class Value>
  void set(void (cv::ORB::*setter)(Value), Value value) {
    (*arguments_.*setter)(value);
    choose_worker();
  }

  cv::Ptr<cv::ORB> arguments_;
  cv::Ptr<ProcessorFeature2D> ours_;
  cv::Ptr<cv::Feature2D> worker_;
};

}  // namespace

cv::Ptr<cv::Feature2D> create_fast(int threshold, bool nonmax) {
  return cv::makePtr<ProcessorFeature2D>(FeatureOptions{.threshold = threshold, .nonmax = nonmax},
                                         BackendChoice::automatic);
}

cv::Ptr<cv::ORB> create_orb(int max_count, double scale, int levels, int edge_threshold,
                            int first_level, int wta_k, cv::ORB::ScoreType score_type,
                            int patch_size, int fast_threshold) {
  return cv::makePtr<OrbAdapter>(cv::ORB::create(max_count, static_cast<float>(scale), levels,
                                                 edge_threshold, first_level, wta_k, score_type,
                                                 patch_size, fast_threshold));
}

}  // namespace fourcorner
