// What stock OpenCV takes for the same jobs.

#include <opencv2/features2d.hpp>

#include "inputs.hpp"

namespace fourcorner::bench {
namespace {

/// The default low-pass with a mirrored border, at its best: packed real spectra, a stored gain.
void dft_filter(benchmark::State& state, const cv::Mat& image) {
  constexpr int margin = 36;
  const cv::Size size(cv::getOptimalDFTSize(image.cols + 2 * margin),
                      cv::getOptimalDFTSize(image.rows + 2 * margin));
  cv::Mat1f gain(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      // In the packed layout, the outermost columns also hold their rows in pairs.
      const bool packed = x == 0 || (x == size.width - 1 && size.width % 2 == 0);
      const int bin_x = (x + 1) / 2;
      const int bin_y = packed ? (y + 1) / 2 : std::min(y, size.height - y);
      const double radius = std::hypot(1.0 * bin_x / size.width, 1.0 * bin_y / size.height);
      gain(y, x) = static_cast<float>(std::exp2(-std::pow(radius / 0.25, 2)) / size.area());
    }
  }
  cv::Mat padded;
  cv::Mat values;
  cv::Mat filtered;
  while (state.KeepRunning()) {
    cv::copyMakeBorder(image, padded, margin, size.height - image.rows - margin, margin,
                       size.width - image.cols - margin, cv::BORDER_REFLECT);
    padded.convertTo(values, CV_32F);
    cv::dft(values, values);
    cv::multiply(values, gain, values);
    cv::idft(values, values, cv::DFT_REAL_OUTPUT);
    values(cv::Rect({margin, margin}, image.size())).convertTo(filtered, CV_8U);
  }
}

void fast(benchmark::State& state, const cv::Mat& image) {
  std::vector<cv::KeyPoint> keypoints;
  while (state.KeepRunning()) cv::FAST(image, keypoints, 20);
  state.counters["corners"] = static_cast<double>(keypoints.size());
}

void orb(benchmark::State& state, const cv::Mat& image) {
  const auto detector = cv::ORB::create(2000);
  std::vector<cv::KeyPoint> keypoints;
  cv::Mat descriptors;
  while (state.KeepRunning())
    detector->detectAndCompute(image, cv::noArray(), keypoints, descriptors);
}

void matching(benchmark::State& state) {
  const cv::Mat queries = random_descriptors();
  const cv::Mat others = random_descriptors();
  const cv::BFMatcher matcher(cv::NORM_HAMMING, true);
  std::vector<cv::DMatch> pairs;
  while (state.KeepRunning()) matcher.match(queries, others, pairs);
}

[[maybe_unused]] const bool registered = [] {
  for (const NamedSize& frame : frame_sizes) {
    add("filter/" + frame.name + "/cv::dft", [=](auto& state) {
      dft_filter(state, sparse(frame.size));
    })->UseRealTime();
    for (const NamedInput& input : corner_inputs) {
      add("orb/" + input.name + "/" + frame.name + "/cv::ORB", [=](auto& state) {
        orb(state, input.make(frame.size));
      })->UseRealTime();
      add("fast/" + input.name + "/" + frame.name + "/cv::FAST", [=](auto& state) {
        fast(state, input.make(frame.size));
      })->UseRealTime();
    }
  }
  add("match/cv::BFMatcher", matching)->UseRealTime();
  return true;
}();

}  // namespace
}  // namespace fourcorner::bench
