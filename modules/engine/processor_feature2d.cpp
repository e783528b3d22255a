#include "engine/processor_feature2d.hpp"

#include "algo/keypoints.hpp"

namespace fourcorner {
namespace {

/// OpenCV's detectors know no holes, and pass over alpha.
Options detecting_only(const FeatureOptions& features, BackendChoice backend) {
  return {.backend = backend,
          .features = features,
          .output = {.save = {Product::keypoints}},
          .missing = {MissingRule::none}};
}

}  // namespace

ProcessorFeature2D::ProcessorFeature2D(const FeatureOptions& features, BackendChoice backend,
                                       ImageLookup lookup)
    : features_(features), processor_(detecting_only(features, backend), std::move(lookup)) {}

void ProcessorFeature2D::set_features(const FeatureOptions& features) {
  processor_.set_options(detecting_only(features, processor_.backend()));
  features_ = features;
}

void ProcessorFeature2D::detectAndCompute(cv::InputArray image, cv::InputArray mask,
                                          std::vector<cv::KeyPoint>& keypoints,
                                          cv::OutputArray descriptors,
                                          bool use_provided_keypoints) {
  if (descriptors.needed() && !is_orb()) throw Error("only ORB has descriptors");
  const algo::Pyramid pyramid({image.cols(), image.rows()}, features_);
  const auto is_plain = [&](const cv::KeyPoint& each) {
    return each.angle >= 0 && algo::can_describe(each, pyramid);
  };
  if (use_provided_keypoints && !(std::ranges::all_of(keypoints, is_plain) &&
                                  std::ranges::is_sorted(keypoints, {}, &cv::KeyPoint::octave))) {
    // cv::ORB has ways of its own with points that are near the edge, out of order or without an
    // angle.
    cv::ORB::create(1, static_cast<float>(features_.scale), features_.levels)
        ->compute(image, keypoints, descriptors);
    return;
  }
  Result result;
  if (!image.empty()) {
    const std::lock_guard lock(mutex_);
    processor_.submit(
        {.image = image.getMat(),
         .mask = mask.getMat(),
         .keypoints = use_provided_keypoints ? std::optional(keypoints) : std::nullopt});
    result = processor_.collect();
  }
  keypoints = std::move(result.keypoints);
  if (descriptors.needed()) result.descriptors.copyTo(descriptors);
}

}  // namespace fourcorner
