#include <gmock/gmock.h>

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>
#include <random>

#include "support/backends.hpp"
#include "support/footage.hpp"
#include "support/images.hpp"

namespace fourcorner::test {
namespace {

using testing::ElementsAre;

FOURCORNER_ON_BOTH_BACKENDS(Align);

std::string aligning(const std::string& keys, const std::string& more = "") {
  return "align: {" + keys + "}\nfeatures: {detector: none}\n" + more;
}

Alignment alignment_of(const Result& result) { return result.alignment.value_or(Alignment{}); }

/// In pixels; infinite if none was found.
double error_of(const Result& result, const cv::Matx23d& truth) {
  return alignment_of(result).found ? distance(alignment_of(result).transform, truth) : INFINITY;
}

Result next(Processor& processor, Frame frame) {
  processor.submit(std::move(frame));
  return processor.collect();
}

cv::Mat photons(const cv::Mat& image, double mean, int seed) {
  std::mt19937 random(seed);
  cv::Mat1d rates = as_depth(image, CV_64F) * (mean / cv::mean(image)[0]);
  for (double& rate : rates) rate = std::poisson_distribution(rate + 1e-6)(random);
  return as_depth(rates, CV_16U);
}

TEST_P(Align, FindsTheMotionOfEachModel) {
  const cv::Matx23d shear(0.02, 0.03, -5, 0, -0.02, 2);
  const std::vector<std::pair<std::string, std::vector<cv::Matx23d>>> cases{
      {"shift", {movement(0.3, -0.45), movement(-21.7, 13.2), movement(80.1, -55.6)}},
      {"rigid", {movement(3.3, 7.1, 0.4), movement(-9, 4, -35), movement(12, -6, 160)}},
      {"similarity",
       {movement(2, 1, 0, 1.01), movement(-7, 5, 20, 1.25), movement(4, 9, -70, 0.85)}},
      {"affine", {movement(5, -3) + shear, movement(-8, 2, 10) - shear}}};
  for (const auto& [model, motions] : cases) {
    Processor processor(options(aligning("model: " + model)));
    const Result first = processor.process(filmed());
    EXPECT_EQ(error_of(first, movement(0, 0)), 0);
    EXPECT_TRUE(same_pixels(first.filtered, filmed()));
    for (const cv::Matx23d& truth : motions) {
      const Result result = processor.process(filmed(truth));
      EXPECT_LT(error_of(result, truth), 0.03) << model << truth;
      EXPECT_GT(alignment_of(result).score, 0.98);
    }
  }
}

TEST_P(Align, HoldsOnDimAndOnSmoothFrames) {
  const cv::Matx23d truth = movement(-11.4, 17.8);
  Processor dim(options(aligning("model: shift")));
  dim.process(photons(filmed(), 3, 1));
  EXPECT_LT(error_of(dim.process(photons(filmed(truth), 2, 2)), truth), 0.2);

  cv::Mat smooth;
  cv::GaussianBlur(scene({400, 300}), smooth, {}, 9);
  Processor soft(options(aligning("model: shift")));
  soft.process(smooth(cv::Rect({60, 50}, footage_size)) + noise(footage_size, CV_8U, 1) / 40);
  const Result result =
      soft.process(smooth(cv::Rect({75, 41}, footage_size)) + noise(footage_size, CV_8U, 2) / 40);
  EXPECT_LT(error_of(result, movement(-15, 9)), 0.1);
}

TEST_P(Align, ACaptionDoesNotPull) {
  const auto captioned = [](const cv::Matx23d& moved) {
    cv::Mat frame = filmed(moved) / 3;
    cv::putText(frame, "CAM 2 12:00", {5, 180}, cv::FONT_HERSHEY_SIMPLEX, 1.1, 255, 3);
    return frame;
  };
  Processor processor(options(aligning("model: rigid")));
  processor.process(captioned(movement(0, 0)));
  for (const cv::Matx23d& truth : {movement(0.6, -0.4), movement(14.2, 9.7, 3)})
    EXPECT_LT(error_of(processor.process(captioned(truth)), truth), 0.05) << truth;
}

TEST_P(Align, GoesOnlyByWhatRegionMaskAndMissingLeave) {
  // Most of the frame stands still.
  const cv::Rect moving(150, 40, 100, 140);
  const auto frame = [&](const cv::Matx23d& moved, const cv::Mat& ground) {
    cv::Mat both = ground.clone();
    filmed(moved)(moving).copyTo(both(moving));
    return both;
  };
  const cv::Matx23d truth = movement(6.3, -4.6, 2);
  const auto error = [&](const std::string& more, const cv::Mat& ground, const cv::Mat& mask = {}) {
    Processor processor(options(aligning("model: rigid", more)));
    next(processor, {.image = frame(movement(0, 0), ground), .mask = mask});
    return error_of(next(processor, {.image = frame(truth, ground), .mask = mask}), truth);
  };
  const cv::Mat still = filmed(movement(0, 0), 2);
  cv::Mat mask = cv::Mat::zeros(footage_size, CV_8U);
  mask(moving) = 255;
  EXPECT_GT(error("", still), 5);
  EXPECT_LT(error("region: [150, 40, 100, 140]", still), 0.1);
  EXPECT_LT(error("", still, mask), 0.1);
  EXPECT_LT(error("missing: 0", cv::Mat::zeros(footage_size, CV_8U)), 0.1);
}

TEST_P(Align, AWholeShiftKeepsEverySampleAtEveryDepth) {
  for (const int type : {CV_8UC1, CV_8UC3, CV_16UC2, CV_32FC4, CV_64FC1}) {
    const cv::Mat image = noise({70, 50}, type);
    Processor processor(options(aligning("model: shift", "missing: none")));
    const Result result =
        next(processor, {.image = image, .alignment = Alignment{.warp = movement(3, -2)}});
    cv::Mat expected = cv::Mat::zeros(image.size(), type);
    image(cv::Rect(3, 0, 67, 48)).copyTo(expected(cv::Rect(0, 2, 67, 48)));
    EXPECT_TRUE(same_pixels(result.filtered, expected)) << type;
    const Frame told{.image = image, .alignment = Alignment{.transform = movement(3, -2)}};
    EXPECT_TRUE(same_pixels(next(processor, told).filtered, expected)) << type;
  }
}

TEST_P(Align, TheAlignedFrameLiesOnTheFirst) {
  const auto wavy = [](const cv::Matx23d& moved) {
    cv::Mat3w image(footage_size);
    cv::Matx23d back;
    cv::invertAffineTransform(moved, back);
    image.forEach([&](cv::Vec3w& pixel, const int* at) {
      const cv::Point2d p = moved_by(back, cv::Point(at[1], at[0]));
      const double value = std::sin(p.x * p.x / 900) + std::cos(p.y * (p.x + 90) / 1100);
      pixel = cv::Vec3d(30000, 20000, 40000) + cv::Vec3d(9000, 8000, -3000) * value;
    });
    return image;
  };
  Processor processor(options(aligning("model: rigid")));
  const cv::Mat first = processor.process(wavy(movement(0, 0))).filtered;
  const cv::Mat aligned = processor.process(wavy(movement(4.4, -2.7, 5))).filtered;
  const cv::Rect inner(25, 25, 200, 140);
  EXPECT_LT(max_difference(aligned(inner), first(inner)), 60);
}

TEST_P(Align, HolesMoveWithTheFrameAndDoNotGrow) {
  for (const double hole : {-9999.0, static_cast<double>(NAN)}) {
    cv::Mat image = as_depth(filmed(), CV_32F);
    image(cv::Rect(100, 80, 20, 10)) = hole;
    Frame frame{.image = image, .alignment = Alignment{.warp = movement(5.3, 2.2)}};
    if (!std::isnan(hole)) frame.info.no_data = hole;
    Processor processor(options(aligning("model: shift")));
    cv::Mat aligned = next(processor, frame).filtered;
    cv::patchNaNs(aligned, -9999);
    const cv::Mat inner = aligned(cv::Rect(0, 0, 240, 180));
    EXPECT_EQ(cv::boundingRect(inner == -9999), cv::Rect(95, 78, 20, 10));
    EXPECT_EQ(cv::countNonZero(inner < -30), 200);
    EXPECT_EQ(aligned.at<float>(191, 255), std::isnan(hole) ? 0 : hole);
  }
}

TEST_P(Align, FieldsStayApart) {
  cv::Mat1b combed(40, 40, 50);
  for (int y = 1; y < combed.rows; y += 2) combed.row(y) = 200;
  Processor processor(options(aligning("model: shift")));
  const Result result = next(processor, {.image = combed,
                                         .info = {.field_order = FieldOrder::top_first},
                                         .alignment = Alignment{.warp = movement(0, 1.4)}});
  EXPECT_TRUE(same_pixels(result.filtered.rowRange(0, 38), combed.rowRange(0, 38)));
}

TEST_P(Align, WhatCannotBeAlignedIsSaidAndLeftWhereItIs) {
  Processor processor(options(aligning("model: similarity")));
  const cv::Mat blank = cv::Mat::zeros(footage_size, CV_8U);
  // A blank frame makes no reference.
  EXPECT_FALSE(alignment_of(processor.process(blank)).found);
  EXPECT_TRUE(alignment_of(processor.process(filmed())).found);
  for (const cv::Mat& other :
       {blank, noise(footage_size), filmed(movement(0, 0), 2), noise({3, 2})}) {
    const Result result = processor.process(other);
    EXPECT_FALSE(alignment_of(result).found);
    EXPECT_THAT(result.warnings, ElementsAre("align found no transform"));
    EXPECT_TRUE(same_pixels(result.filtered, other));
  }
  EXPECT_LT(error_of(processor.process(filmed(movement(5, 5))), movement(5, 5)), 0.03);
}

TEST_P(Align, TakesAnySize) {
  for (const cv::Size size : {cv::Size(1, 1), {7, 300}, {900, 5}, {33, 31}, {701, 523}}) {
    const cv::Mat world = scene(size + cv::Size(3, 2));
    Processor processor(options(aligning("model: shift, against: mean")));
    processor.process(world(cv::Rect({3, 2}, size)));
    const Result result = processor.process(world(cv::Rect({0, 0}, size)));
    EXPECT_EQ(result.filtered.size(), size);
    if (size.width > 30 && size.height > 30) {
      EXPECT_LT(error_of(result, movement(3, 2)), 0.01) << size;
    } else {
      EXPECT_FALSE(alignment_of(result).found) << size;
    }
  }
}

TEST_P(Align, AChainOutlastsItsFirstFrameAndAFlash) {
  Processor processor(options(aligning("model: shift, against: previous")));
  for (int i = 0; i < 9; ++i) {
    const cv::Matx23d truth = movement(20.3 * i, -3.1 * i);
    const Result result = processor.process(i == 4 ? noise(footage_size) : filmed(truth));
    EXPECT_EQ(error_of(result, truth) < 0.05, i != 4) << i;
  }
  // After a cut, it goes on from where it was.
  EXPECT_FALSE(alignment_of(processor.process(filmed(movement(0, 0), 2))).found);
  EXPECT_FALSE(alignment_of(processor.process(filmed(movement(0, 0), 2))).found);
  EXPECT_LT(error_of(processor.process(filmed(movement(1, 0), 2)), movement(163.4, -24.8)), 0.06);
}

TEST_P(Align, TheMeanIsACleanerReferenceThanTheFirst) {
  const auto last_score = [&](const std::string& against) {
    Processor processor(options(aligning("model: shift, against: " + against)));
    Result result;
    for (int i = 0; i < 8; ++i) {
      result = processor.process(photons(filmed(movement(1.3 * i, -i)), 8, i));
      EXPECT_LT(error_of(result, movement(1.3 * i, -i)), 0.3) << against << i;
    }
    return alignment_of(result).score;
  };
  EXPECT_GT(last_score("mean"), last_score("first") + 0.03);
}

TEST_P(Align, AReferenceMayHaveAnotherSizeAndDepth) {
  const auto lookup = [](const std::string&) {
    return cv::Mat(as_depth(filmed()(cv::Rect(20, 10, 200, 170)), CV_16U) * 100);
  };
  Processor processor(options(aligning("model: shift, against: reference, reference: a.png")),
                      lookup);
  EXPECT_LT(error_of(processor.process(filmed(movement(3.5, -8.25))), movement(23.5, 1.75)), 0.03);
}

TEST_P(Align, OtherChannelsFollowWhileTheLeaderIsInFlight) {
  Processor processor(options(aligning("model: shift")));
  std::vector<Result> results;
  for (int page = 0; page < 12; ++page) {
    if (processor.in_flight() == processor.capacity()) results.push_back(processor.collect());
    const int time = page / 3;
    const int channel = page % 3;
    processor.submit({.image = channel == 0 ? filmed(movement(2.5 * time, 0)) : noise(footage_size),
                      .info = {.place = {.time = time, .channel = channel, .sequence = channel}}});
  }
  while (processor.in_flight() > 0) results.push_back(processor.collect());
  for (const Result& result : results)
    EXPECT_LT(error_of(result, movement(2.5 * result.info.place.time, 0)), 0.03);
}

TEST_P(Align, KeypointsLieOnTheAlignedFrame) {
  Processor processor(options("align: {model: shift}"));
  processor.process(filmed());
  const Result result = processor.process(filmed(movement(7, 3)));
  EXPECT_GT(result.keypoints.size(), 50U);
  // The last 7 columns and 3 rows are from outside the frame, and the rim before them has no
  // corners.
  std::vector<cv::KeyPoint> wanted = opencv_fast(result.filtered);
  const cv::Rect2f clear(0, 0, static_cast<float>(result.filtered.cols - 7 - 4),
                         static_cast<float>(result.filtered.rows - 3 - 4));
  std::erase_if(wanted, [&](const cv::KeyPoint& each) { return !clear.contains(each.pt); });
  EXPECT_TRUE(same_keypoints(result.keypoints, wanted));
}

TEST_P(Align, LiveSmoothingTakesMostOfTheShakeAndShowsNoEdge) {
  Processor processor(options(aligning("model: rigid, against: previous, smooth: 1")));
  std::vector<cv::Point2d> path;
  for (int i = 0; i < 30; ++i) {
    const cv::Matx23d truth = movement(0.3 * i + 3 * std::sin(2.1 * i), 2 * std::sin(1.3 * i));
    const Result result = next(processor, {.image = filmed(truth), .time = i / 30.0});
    EXPECT_EQ(cv::countNonZero(result.filtered), footage_size.area());
    cv::Matx23d onto;
    cv::invertAffineTransform(alignment_of(result).warp, onto);
    path.push_back(moved_by(onto, moved_by(truth, {128, 96})));
  }
  // The shake's own is up to 9.
  for (int i = 2; i < 30; ++i) EXPECT_LT(cv::norm(path[i] - 2 * path[i - 1] + path[i - 2]), 1) << i;
}

}  // namespace
}  // namespace fourcorner::test
