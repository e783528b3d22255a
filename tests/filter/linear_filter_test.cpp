#include <opencv2/imgproc.hpp>

#include "algo/fft_size.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/images.hpp"
#include "support/reference_filter.hpp"

namespace fourcorner::test {
namespace {

FOURCORNER_ON_BOTH_BACKENDS(LinearFilter);

const std::vector<cv::Size> awkward_sizes{{1, 1}, {1, 9},     {8, 1},     {2, 2},
                                          {3, 3}, {641, 481}, {257, 131}, {1009, 13}};

TEST_P(LinearFilter, NoFiltersReturnTheInput) {
  for (const cv::Size size : awkward_sizes) {
    for (const int type : {CV_8UC1, CV_8UC3, CV_16UC1, CV_16UC4, CV_32FC1, CV_64FC2}) {
      const cv::Mat image = noise(size, type);
      const cv::Mat filtered = process(image, "").filtered;
      EXPECT_TRUE(same_pixels(filtered, image));
      EXPECT_NE(filtered.data, image.data);
    }
  }
}

TEST_P(LinearFilter, AnAllPassGainReturnsTheInput) {
  for (const std::string& border : all_borders) {
    Options settings = options("filters: [{type: sharpen, amount: 0}]\n");
    settings.border = parse_options("border: " + border).border;
    for (const cv::Size size : awkward_sizes) {
      for (const int type : {CV_8UC1, CV_8UC3, CV_16UC1, CV_16UC3}) {
        const cv::Mat image = noise(size, type);
        EXPECT_TRUE(same_pixels(process(image, settings).filtered, image)) << border << size;
      }
    }
  }
}

TEST_P(LinearFilter, AShiftMovesEverySampleUnchangedThroughTheTransform) {
  const cv::Mat floats = noise({64, 48}, CV_32F);
  const double rounding =
      max_difference(filter(floats, shift_right), shifted_right(floats, "reflect"));
  ASSERT_GT(rounding, 0) << "the transform was skipped";
  EXPECT_LT(rounding, 1e-3);

  for (const std::string& border : all_borders) {
    Options settings = options("filters: " + shift_right);
    settings.border = parse_options("border: " + border).border;
    for (const cv::Size size : awkward_sizes) {
      for (const int type : {CV_8UC1, CV_8UC3, CV_16UC1, CV_16UC3}) {
        const cv::Mat image = noise(size, type);
        EXPECT_TRUE(same_pixels(process(image, settings).filtered, shifted_right(image, border)))
            << border << size;
      }
    }
  }
}

TEST_P(LinearFilter, EachGivesASinusoidItsDocumentedGain) {
  const cv::Size size(160, 96);
  const std::vector<cv::Point> bins{{1, 0},   {0, 4},   {8, 0},  {20, -6},  {20, 6},
                                    {19, -5}, {32, 10}, {40, 0}, {-50, 40}, {80, 48}};
  for (const FilterCase& each : filter_cases()) {
    for (const cv::Point bin : bins) {
      const double fx = bin.x / 160.0;
      const double fy = bin.y / 96.0;
      const cv::Mat tone = wave(size, fx, fy, 50, 0.7);
      const cv::Mat expected =
          tone * each.gain(fx, fy) + 100 * (each.keeps_mean ? 1 : each.gain(0, 0));
      const cv::Mat filtered = filter(as_depth(tone + 100, CV_32F), each.yaml, "border: wrap");
      EXPECT_LT(max_difference(filtered, expected), 1e-3) << each.yaml << bin;
    }
  }
}

TEST_P(LinearFilter, SmoothShapesPassOneHalfAtTheCutoff) {
  const cv::Mat tone = wave({64, 64}, 0, 0.125, 80);
  for (const char* each : {"{type: lowpass, period: 8}",
                           "{type: highpass, shape: butterworth, order: 5, cutoff: 0.125}"}) {
    EXPECT_LT(max_difference(filter(tone, each, "border: wrap"), tone / 2), 1e-3) << each;
  }
}

TEST_P(LinearFilter, ANotchWorksAcrossTheEdgeOfTheSpectrum) {
  const cv::Mat tone = wave({64, 64}, 0.5, 0.25, 80, 0.3);
  EXPECT_LT(
      cv::norm(filter(tone, "{type: notch, fx: -0.5, fy: 0.25}", "border: wrap"), cv::NORM_INF),
      1e-3);
}

TEST_P(LinearFilter, MatchesScikitImageAndSciPy) {
  FOURCORNER_NEEDS_DATA();
  const cv::Mat input = read_image(data_path("expected/input.png"));
  EXPECT_LT(
      max_difference(filter(input, "{type: lowpass, shape: butterworth, cutoff: 0.08, order: 3}",
                            "border: wrap"),
                     read_image(data_path("expected/skimage_butterworth_low_0.08_order3.tif"))),
      0.05);
  EXPECT_LT(max_difference(filter(input, "{type: blur, sigma: 9}"),
                           read_image(data_path("expected/scipy_gaussian_sigma9.tif"))),
            0.05);
}

// The GPU has a kernel for each of these heights. A notch tells each frequency from its mirror
// image.
TEST_P(LinearFilter, EveryFastHeightMatchesAReference) {
  const FilterCase& lopsided = filter_cases().back();
  for (int height = 448; height <= 3072; height = algo::fast_length(height + 1)) {
    for (const int width : {16, 18, 30, 44, 64}) {
      const cv::Mat image = noise({width, height}, CV_32FC3);
      std::vector<cv::Mat> channels;
      cv::split(image, channels);
      for (cv::Mat& channel : channels) channel = reference_filter(channel, lopsided, "wrap");
      cv::Mat expected;
      cv::merge(channels, expected);
      EXPECT_LT(max_difference(filter(image, lopsided.yaml, "border: wrap"), expected), 1e-3)
          << image.size();
    }
  }
}

TEST_P(LinearFilter, ASteepLowHighpassStaysFinite) {
  const cv::Mat image = scene({301, 200});
  const FilterCase steep{
      "{type: highpass, shape: butterworth, cutoff: 0.005, order: 10}",
      [](double fx, double fy) { return 1 - 1 / (1 + std::pow(std::hypot(fx, fy) / 0.005, 20)); },
      true};
  EXPECT_LT(max_difference(filter(image, steep.yaml), reference_filter(image, steep, "reflect")),
            0.5);
  EXPECT_TRUE(cv::checkRange(filter(image, steep.yaml, "border: replicate")));
  EXPECT_TRUE(cv::checkRange(
      filter(image, "{type: highpass, shape: butterworth, cutoff: 1e-6, order: 100}")));
}

TEST_P(LinearFilter, FiltersEachColourAndPassesAlphaThrough) {
  const std::string blur = "{filters: [{type: blur, sigma: 2}, highpass], missing: none}";
  for (const int type : {CV_8UC2, CV_8UC4, CV_16UC4, CV_32FC3}) {
    const cv::Mat image = noise({75, 51}, type);
    std::vector<cv::Mat> channels;
    cv::split(image, channels);
    for (int c = 0; c < (image.channels() < 3 ? 1 : 3); ++c)
      channels[c] = process(channels[c], blur).filtered;
    cv::Mat expected;
    cv::merge(channels, expected);
    EXPECT_TRUE(same_pixels(process(image, blur).filtered, expected));
  }
}

TEST_P(LinearFilter, LumaFiltersTheBrightnessAndKeepsTheChroma) {
  const cv::Mat image = noise({75, 51}, CV_32FC3) / 255;
  const auto planes_of = [](const cv::Mat& bgr) {
    cv::Mat converted;
    cv::cvtColor(bgr, converted, cv::COLOR_BGR2YCrCb);
    std::vector<cv::Mat> planes;
    cv::split(converted, planes);
    return planes;
  };
  const std::vector<cv::Mat> before = planes_of(image);
  const std::vector<cv::Mat> after =
      planes_of(filter(image, "{type: blur, sigma: 2}", "color: luma"));
  EXPECT_LT(max_difference(after[0], filter(before[0], "{type: blur, sigma: 2}")), 1e-5);
  EXPECT_LT(max_difference(after[1], before[1]), 1e-5);
  EXPECT_LT(max_difference(after[2], before[2]), 1e-5);

  cv::Mat4b with_hole = noise({40, 30}, CV_8UC4);
  with_hole(9, 9)[3] = 0;
  const cv::Mat4b result = process(with_hole, "{color: luma, filters: blur}").filtered;
  EXPECT_EQ(result(9, 9), with_hole(9, 9));
  EXPECT_EQ(result(3, 4)[3], with_hole(3, 4)[3]);
}

TEST_P(LinearFilter, GrayConvertsFirstAsOpenCvDoes) {
  for (const int type : {CV_8UC3, CV_8UC4, CV_16UC3}) {
    const cv::Mat image = noise({203, 101}, type);
    EXPECT_TRUE(same_pixels(process(image, "color: gray").filtered, grey(image)));
    const cv::Mat expected = process(grey(image), "filters: [blur]").filtered;
    EXPECT_TRUE(same_pixels(
        process(image, "{color: gray, filters: [blur], missing: none}").filtered, expected));
  }
  const cv::Mat floats = noise({40, 30}, CV_32FC3);
  EXPECT_LT(max_difference(process(floats, "color: gray").filtered, grey(floats)), 1e-4);
}

TEST_P(LinearFilter, IntegerOutputIsRoundedAndSaturated) {
  const std::string strong = "{type: sharpen, amount: 3}";
  for (const int type : {CV_8U, CV_16U}) {
    const cv::Mat image = noise({90, 70}, type);
    const cv::Mat exact = filter(image, strong);
    EXPECT_FALSE(cv::checkRange(exact, true, nullptr, 0, 1e9));
    EXPECT_TRUE(same_pixels(process(image, "filters: " + strong).filtered, as_depth(exact, type)));
  }
}

}  // namespace
}  // namespace fourcorner::test
