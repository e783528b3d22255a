#include "fourcorner/feature2d.hpp"

#include <mutex>

#include "fourcorner/processor.hpp"

namespace fourcorner {
namespace {

class Adapter final : public cv::Feature2D {
 public:
  Adapter(const FeatureOptions& features, BackendChoice backend)
      : features_(features),
        processor_(
            {.backend = backend, .features = features, .output = {.save = {Product::keypoints}}}) {}

  void detectAndCompute(cv::InputArray image, cv::InputArray mask,
                        std::vector<cv::KeyPoint>& keypoints, cv::OutputArray descriptors,
                        bool use_provided_keypoints) override {
    if (descriptors.needed() && !is_orb()) throw Error("only ORB has descriptors");
    if (use_provided_keypoints) {
      // The back ends describe only their own points; cv::ORB gives the same bits for any others.
      cv::ORB::create(1, static_cast<float>(features_.scale), features_.levels)
          ->compute(image, keypoints, descriptors);
      return;
    }
    Result result;
    if (!image.empty()) {
      const std::lock_guard lock(mutex_);
      processor_.submit({.image = image.getMat(), .mask = mask.getMat()});
      result = processor_.collect();
    }
    keypoints = std::move(result.keypoints);
    if (descriptors.needed()) result.descriptors.copyTo(descriptors);
  }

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

}  // namespace

cv::Ptr<cv::Feature2D> create_fast(int threshold, bool nonmax) {
  return create_detector({.threshold = threshold, .nonmax = nonmax});
}

cv::Ptr<cv::Feature2D> create_orb(int max_count, double scale, int levels) {
  return create_detector(
      {.detector = Detector::orb, .max_count = max_count, .levels = levels, .scale = scale});
}

cv::Ptr<cv::Feature2D> create_detector(const FeatureOptions& features, BackendChoice backend) {
  return cv::makePtr<Adapter>(features, backend);
}

}  // namespace fourcorner
