#include "viewer/show/pictures.hpp"

#include <gmock/gmock.h>

#include "fourcorner/processor.hpp"
#include "support/images.hpp"
#include "viewer/show/findings.hpp"
#include "viewer/show/gain_map.hpp"
#include "viewer/show/meter.hpp"
#include "viewer/show/peaks.hpp"
#include "viewer/show/pyramid.hpp"

namespace fourcorner::test {
namespace {

using namespace app::viewer;

std::vector<cv::Point2d> peaks_in(const cv::Mat& image) {
  return find_peaks(
      Processor({.backend = BackendChoice::cpu, .output = {.save = {Product::spectrum}}})
          .process(image)
          .spectrum);
}

TEST(ViewerPeaks, FindsTheTonesAndNothingElse) {
  const cv::Size size(403, 301);
  std::vector<cv::Point2d> peaks =
      peaks_in(with_pattern(with_less_contrast(scene(size)), three_tones(size)));
  ASSERT_EQ(peaks.size(), 3U);
  for (const cv::Point2d tone : {cv::Point2d(0.1137, 0.0713), {-0.0419, 0.1931}, {0.3171, 0.2293}})
    EXPECT_TRUE(nearest_peak(peaks, tone, 0.25 / size.height)) << tone;
  EXPECT_THAT(peaks_in(scene(size)), testing::IsEmpty());
  peaks = peaks_in(
      with_pattern(scene({400, 300}), wave({400, 300}, 0, 0.5, 9) + wave({400, 300}, 0.5, 0.2, 9)));
  EXPECT_TRUE(nearest_peak(peaks, {0, 0.5}, 0.002));
  EXPECT_TRUE(nearest_peak(peaks, {0.5, 0.2}, 0.002));
}

TEST(ViewerGain, FollowsFormulasAndKernels) {
  const std::vector<Filter> filters{Lowpass{.cutoff = 50.0 / 201}, Convolve{Kernel{{{0.5, 0.5}}}}};
  const cv::Mat1f gain =
      gain_map(filters, measure_kernels(filters), {{0, 0, 201, 201}, {1, 1}, {}});
  EXPECT_NEAR(gain(100, 100), 1, 1e-3);
  EXPECT_NEAR(gain(150, 100), 0.5, 1e-3);
  EXPECT_NEAR(gain(100, 150), 0.5 * std::cos(CV_PI * 50 / 201), 3e-3);
  EXPECT_THAT(describe_frequency({0.1, 0.1}, {}),
              testing::HasSubstr("period 7.07 px   angle 45.0°"));
}

TEST(ViewerPyramid, AveragesFinePatternsButKeepsASpectrumsPeaks) {
  const cv::Rect small(0, 0, 150, 100);
  const cv::Mat lines = cv::repeat(cv::Mat1b({1, 2}, {0, 200}), 2000, 1500);
  EXPECT_TRUE(same_pixels(Pyramid(lines).resampled(small, small), cv::Mat1b(small.size(), 100)));
  for (int x = 1000; x < 1020; ++x) {
    cv::Mat1b peak = cv::Mat1b::zeros(2000, 3000);
    peak(x - 300, x) = 200;
    double highest = 0;
    cv::Point place;
    cv::minMaxLoc(Pyramid(peak, Pyramid::Halving::maximum).resampled(small, small), nullptr,
                  &highest, nullptr, &place);
    EXPECT_GE(highest, 150) << x;
    EXPECT_LE(cv::norm(place - cv::Point(50, 35)), 1.5) << x;
  }
}

TEST(ViewerPictures, DeepFramesGoFromTheirDarkestToTheirBrightestButForHotPixelsAndHoles) {
  cv::Mat1f deep(200, 200, 1000.F);
  deep.colRange(100, 200) = 1400;
  deep.rowRange(150, 200) = NAN;
  deep(0, 0) = 65535;
  const cv::Mat4b picture = picture_of(deep, display_range(deep));
  EXPECT_EQ(picture(100, 50)[1], 0);
  EXPECT_EQ(picture(100, 150)[1], 255);
}

TEST(ViewerMeter, GivesTheRateTheMedianAndTheSlowest) {
  Meter meter;
  Meter::Clock::time_point now;
  for (int i = 200; i >= 1; --i)
    meter.add({.latency = 1.0 * i}, now += std::chrono::milliseconds(20));
  EXPECT_NEAR(meter.pace(now).frames_a_second, 50, 1e-9);
  EXPECT_EQ(meter.pace(now).median.latency, 100);
  EXPECT_EQ(meter.pace(now).slowest_latency, 198);
}

}  // namespace
}  // namespace fourcorner::test
