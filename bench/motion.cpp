// Tracking and alignment from host to host, and what OpenCV takes for them.

#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

#include "streaming.hpp"

namespace fourcorner::bench {
namespace {

const char* const cap = "features.max_count=2000";

/// A camera that goes round a circle, about 6 pixels a frame.
std::vector<cv::Mat> circling(const cv::Mat& image) {
  std::vector<cv::Mat> frames(16);
  for (int i = 0; i < std::ssize(frames); ++i) {
    const cv::Matx23d shift(1, 0, 15 * std::cos(i * CV_PI / 8), 0, 1, 15 * std::sin(i * CV_PI / 8));
    cv::warpAffine(image, frames[i], shift, image.size(), cv::INTER_CUBIC, cv::BORDER_REFLECT);
  }
  return frames;
}

/// Only forwards, and from corners that are given.
void optical_flow(benchmark::State& state, const std::vector<cv::Mat>& frames) {
  const cv::Size window(21, 21);
  Processor finder(load_options("track", {"backend=cpu", cap}));
  std::vector<cv::Point2f> points;
  cv::KeyPoint::convert(finder.process(frames[0]).keypoints, points);
  std::vector<cv::Mat> before;
  std::vector<cv::Mat> now;
  std::vector<cv::Point2f> moved;
  std::vector<std::uint8_t> found;
  cv::buildOpticalFlowPyramid(frames[0], before, window, 3);
  while (state.KeepRunning()) {
    cv::buildOpticalFlowPyramid(frames[1], now, window, 3);
    cv::calcOpticalFlowPyrLK(before, now, points, moved, found, cv::noArray(), window);
  }
  state.counters["tracks"] = static_cast<double>(points.size());
}

void phase_correlation(benchmark::State& state, const std::vector<cv::Mat>& frames) {
  const cv::Mat1f first = frames[0];
  const cv::Mat1f second = frames[1];
  while (state.KeepRunning()) cv::phaseCorrelate(first, second);
}

[[maybe_unused]] const bool registered = [] {
  for (const NamedSize& frame : frame_sizes) {
    for (const std::string backend : {"cpu", "cuda"}) {
      const auto with = [&](const std::string& name, const std::string& preset,
                            const std::vector<std::string>& keys) {
        add(cv::format("motion/%s/%s/%s", name.c_str(), frame.name.c_str(), backend.c_str()),
            [=](auto& state) {
              stream(state, circling(dense(frame.size)),
                     make_processor(backend, load_options(preset, keys)));
            })
            ->UseRealTime();
      };
      with("track", "track", {cap});
      with("shift", "align", {"align.model=shift"});
      with("rigid", "align", {});
      with("stabilize", "stabilize", {});
    }
    add("motion/track/" + frame.name + "/cv::calcOpticalFlowPyrLK", [=](auto& state) {
      optical_flow(state, circling(dense(frame.size)));
    })->UseRealTime();
    add("motion/shift/" + frame.name + "/cv::phaseCorrelate", [=](auto& state) {
      phase_correlation(state, circling(dense(frame.size)));
    })->UseRealTime();
  }
  return true;
}();

}  // namespace
}  // namespace fourcorner::bench
