// `missing` and `region`.

#include <gmock/gmock.h>

#include <opencv2/imgproc.hpp>

#include "fourcorner/error.hpp"
#include "support/backends.hpp"
#include "support/images.hpp"

namespace fourcorner::test {
namespace {

FOURCORNER_ON_BOTH_BACKENDS(Missingness);

const cv::Size frame_size(200, 150);
const std::vector<std::string> every_filter{"lowpass",
                                            "sharpen",
                                            "{type: blur, sigma: 12}",
                                            "highpass",
                                            "wiener",
                                            "richardson_lucy",
                                            "flatten",
                                            "{type: destripe, angle: 90, model: offset}",
                                            "{type: destripe, angle: 90, model: gain}",
                                            "{type: destripe, angle: 90, model: streak}",
                                            "destripe",
                                            "deperiodic",
                                            "descreen"};

cv::Mat1b holes() {
  cv::Mat1b marks(frame_size, 0);
  cv::circle(marks, {60, 50}, 25, 255, cv::FILLED);
  cv::fillConvexPoly(marks, std::vector<cv::Point>{{200, 60}, {200, 150}, {110, 150}}, 255);
  marks(20, 150) = 255;
  return marks;
}

cv::Mat with_holes(const cv::Mat& image, double value) {
  return image.clone().setTo(cv::Scalar::all(value), holes());
}

cv::Mat1b equal_or_nan(const cv::Mat& image, double value) {
  cv::Mat patched = as_depth(image, CV_32F).clone();
  cv::patchNaNs(patched, 12345);
  return patched == (std::isnan(value) ? 12345 : value);
}

TEST_P(Missingness, HolesNeitherSpreadNorFill) {
  const cv::Mat1f level(frame_size, 220);
  for (const std::string& each : every_filter) {
    for (const double value : {double{NAN}, -9999.0, -double{FLT_MAX}}) {
      const std::string setting = std::isnan(value) ? "" : cv::format("missing: %.6g", value);
      const cv::Mat result = filter(with_holes(level, value), each, setting);
      EXPECT_TRUE(same_pixels(equal_or_nan(result, value), holes())) << each << value;
      EXPECT_LT(max_difference(with_holes(result, 220), level), 0.05) << each << value;
    }
  }
}

TEST_P(Missingness, WhatLiesInAHoleChangesNothingOutsideIt) {
  const cv::Mat image = as_depth(scene(frame_size), CV_32F);
  for (const std::string& each : every_filter) {
    EXPECT_TRUE(same_pixels(with_holes(filter(with_holes(image, NAN), each), 0),
                            with_holes(filter(with_holes(image, 1e9), each, "missing: 1e9"), 0)))
        << each;
  }
}

TEST_P(Missingness, ABlurBesideAHoleIsCloseToTheMeanOfTheDataNearby) {
  const cv::Mat slope = as_depth(wave(frame_size, 0.004, 0.003, 80) + 120, CV_32F);
  cv::Mat sums;
  cv::Mat weights;
  cv::GaussianBlur(with_holes(slope, 0), sums, {}, 2, 2, cv::BORDER_REFLECT);
  cv::GaussianBlur(with_holes(cv::Mat1f(frame_size, 1), 0), weights, {}, 2, 2, cv::BORDER_REFLECT);
  const cv::Mat result = filter(with_holes(slope, NAN), "{type: blur, sigma: 2}");
  EXPECT_LT(max_difference(with_holes(result, 0), with_holes(sums / weights, 0)), 4);
}

TEST_P(Missingness, ColourUnderAlphaZeroIsKeptAndDoesNotBleed) {
  const cv::Mat4b cut_out =
      cv::Mat4b(frame_size, {200, 150, 100, 255}).setTo(cv::Scalar(9, 8, 7, 0), holes());
  EXPECT_TRUE(same_pixels(process(cut_out, "filters: wiener").filtered, cut_out));
  EXPECT_TRUE(
      same_pixels(process(cut_out, "{filters: wiener, color: gray}").filtered, grey(cut_out)));
  EXPECT_GT(max_difference(process(cut_out, "{filters: wiener, missing: none}").filtered, cut_out),
            30);
}

TEST_P(Missingness, AFourthChannelOfZerosIsPadding) {
  const cv::Mat image = scene(frame_size);
  cv::Mat padded;
  cv::merge(std::vector<cv::Mat>{image, image, image, cv::Mat1b::zeros(frame_size)}, padded);
  const Result result = process(padded, "filters: sharpen");
  const Result expected = process(image, "filters: sharpen");
  EXPECT_LE(max_difference(grey(result.filtered), expected.filtered), 1);
  EXPECT_TRUE(same_keypoints(result.keypoints, opencv_fast(grey(result.filtered))));
}

TEST_P(Missingness, EachBandHasItsOwnHolesAndTheFramesNoDataValue) {
  std::vector<cv::Mat> bands(5, cv::Mat1w(frame_size, 900));
  bands[3] = with_holes(bands[3], 65535);
  Frame frame{.info = {.bands = {.present = true}, .no_data = 65535}};
  cv::merge(bands, frame.image);
  Processor processor(options("filters: sharpen"));
  processor.submit(frame);
  const Result result = processor.collect();
  EXPECT_TRUE(same_pixels(result.filtered, frame.image));
  EXPECT_TRUE(result.keypoints.empty());
}

TEST_P(Missingness, FilteringMakesNoNewHoles) {
  const cv::Mat image = with_holes(cv::max(noise(frame_size), 1), 0);
  const cv::Mat result =
      process(image, "{missing: 0, filters: {type: sharpen, amount: 3}}").filtered;
  EXPECT_TRUE(same_pixels(result == 0, holes()));
  EXPECT_GT(cv::countNonZero(result == 1), 1000);
}

TEST_P(Missingness, TonesAndStripesGoRightUpToAHole) {
  const cv::Mat clean = as_depth(with_less_contrast(scene(frame_size)), CV_32F);
  const auto quality = [&](const cv::Mat& pattern, const std::string& each) {
    const cv::Mat result = filter(with_holes(with_pattern(clean, pattern), NAN), each);
    return psnr(with_holes(result, 0), with_holes(clean, 0));
  };
  EXPECT_GE(quality(three_tones(frame_size), "deperiodic"), 55);
  const cv::Mat stripes =
      cv::repeat(noise({frame_size.width, 1}, CV_64F) / 10 - 12.75, frame_size.height, 1);
  EXPECT_GE(quality(stripes, "{type: destripe, angle: 90, model: offset}"), 40);
  EXPECT_GE(quality(stripes, "destripe"), 40);
}

TEST_P(Missingness, RimsHaveNoCornersAndTheRestKeepTheirs) {
  const cv::Mat image = scene(frame_size);
  cv::Mat1b near_holes;
  cv::dilate(holes(), near_holes, cv::Mat1b(9, 9, 1));
  std::vector<cv::KeyPoint> expected = opencv_fast(image, 20, false);
  std::erase_if(expected, [&](const cv::KeyPoint& each) { return near_holes(each.pt) != 0; });
  ASSERT_GT(expected.size(), 20U);
  const cv::Mat holed = with_holes(as_depth(image, CV_32F), NAN);
  EXPECT_TRUE(same_keypoints(process(holed, "features: {range: [0, 255], nonmax: false}").keypoints,
                             expected));

  const cv::Mat slope = with_holes(as_depth(wave(frame_size, 0.001, 0.001, 80), CV_32F), -9999);
  for (const std::string detector : {"fast", "orb"}) {
    const std::string features = "features: {detector: " + detector + "}";
    EXPECT_FALSE(
        process(slope, "missing: none\nfeatures: {range: [-9999, 300], detector: " + detector + "}")
            .keypoints.empty());
    EXPECT_TRUE(process(slope, features).keypoints.empty());
    EXPECT_TRUE(process(slope, features + "\nmissing: -9999").keypoints.empty());
  }
}

TEST_P(Missingness, ARegionIsFilteredAsIfCutOutAndTheRestIsCopied) {
  const cv::Rect box(33, 21, 101, 77);
  for (const int type : {CV_8UC1, CV_8UC3, CV_16UC4, CV_32FC1}) {
    const cv::Mat image = noise(frame_size, type);
    for (const std::string& each : every_filter) {
      const cv::Mat part = process(image(box).clone(), "filters: " + each).filtered;
      cv::Mat expected;
      image.convertTo(expected, part.depth());
      part.copyTo(expected(box));
      EXPECT_TRUE(same_pixels(
          process(image, "region: [33, 21, 101, 77]\nfilters: " + each).filtered, expected))
          << each << type;
    }
  }
}

TEST_P(Missingness, CornersAreFoundOnlyInTheRegionAndTheMask) {
  const cv::Mat image = noise(frame_size);
  std::vector<cv::KeyPoint> expected = opencv_fast(image);
  std::erase_if(expected, [&](const cv::KeyPoint& each) {
    return each.pt.x < 90 || each.pt.y < 40 || holes()(each.pt) != 0;
  });
  Processor processor(options("region: [90, 40, 500, 500]"));
  // More frames than are ever in flight, so that each slot is used again.
  for (int frame = 0; frame < 10; ++frame) {
    processor.submit({.image = image, .mask = ~holes()});
    EXPECT_TRUE(same_keypoints(processor.collect().keypoints, expected));
  }
}

TEST_P(Missingness, ARegionOutsideTheFrameIsAnError) {
  EXPECT_THAT([&] { process(noise(frame_size), "region: [200, 0, 10, 10]"); },
              testing::ThrowsMessage<InputError>(
                  testing::HasSubstr("outside the frame, which is 200x150")));
  for (const char* bad : {"region: [1, 2, 3]", "region: [0, 0, 0, 0]", "region: [1, 2, 0, 4]",
                          "region: [-1, 2, 3, 4]", "region: [1.5, 2, 3, 4]", "region: 7",
                          "region: {x: 1}", "missing: some", "missing: [1]"})
    EXPECT_THROW(parse_options(bad), SettingsError) << bad;
}

}  // namespace
}  // namespace fourcorner::test
