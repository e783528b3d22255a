// Stripes that `destripe` has to find for itself. restoration_test.cpp has those at a stated angle.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <random>

#include "filter/destripe/lines.hpp"
#include "support/backends.hpp"
#include "support/images.hpp"
#include "support/program.hpp"

namespace fourcorner::test {
namespace {

FOURCORNER_ON_BOTH_BACKENDS(Destriping);

std::string destripe(const std::string& keys = "angle: auto, model: auto") {
  return "{filters: {type: destripe, " + keys + "}, features: {detector: none}}";
}

cv::Mat1d picture(cv::Size size = {400, 360}, int seed = 1) {
  return as_depth(scene(size, seed), CV_64F) * 0.6 + 40;
}

cv::Mat1d gaussian_noise(cv::Size size, int seed = 3) {
  cv::Mat1d values(size);
  cv::RNG(seed).fill(values, cv::RNG::NORMAL, 0, 1);
  return values;
}

/// A random value of deviation 1 for each line at that angle.
cv::Mat1d lines(cv::Size size, double degrees, int seed = 3) {
  const int reach = size.width + size.height;
  const cv::Mat1d values = gaussian_noise({2 * reach + 2, 1}, seed);
  cv::Mat1d pattern(size);
  pattern.forEach([&](double& value, const int* at) {
    const double across =
        reach + at[1] * std::sin(degrees * CV_PI / 180) - at[0] * std::cos(degrees * CV_PI / 180);
    value =
        std::lerp(values(cvFloor(across)), values(cvFloor(across) + 1), across - cvFloor(across));
  });
  return pattern;
}

/// Vertical streaks that fade over some tens of pixels, as factors.
cv::Mat1d curtain(cv::Size size) {
  cv::Mat1d streaks;
  cv::GaussianBlur(gaussian_noise(size), streaks, {}, 1, 30);
  cv::exp(streaks * (0.1 * std::sqrt(streaks.total()) / cv::norm(streaks)), streaks);
  return streaks;
}

double gain_of(const Result& result, const cv::Mat& clean) {
  return psnr(as_depth(result.filtered, CV_64F), clean) -
         psnr(as_depth(result.input.image, CV_64F), clean);
}

TEST_P(Destriping, FindsOffsetsAtAnyAngle) {
  const cv::Mat1d clean = picture();
  for (const double degrees : {0.0, 0.7, 20.0, 44.5, 45.0, 62.0, 90.0, 91.0, 135.0, 171.0}) {
    const Result result =
        process(as_depth(clean + 8 * lines(clean.size(), degrees), CV_8U), destripe());
    EXPECT_GE(gain_of(result, clean), 7) << degrees;
    ASSERT_EQ(result.stripes.size(), 1U) << degrees;
    EXPECT_EQ(result.stripes[0].model, StripeModel::offset) << degrees;
    EXPECT_NEAR(result.stripes[0].angle, degrees, 0.03);
    EXPECT_NEAR(result.stripes[0].rms, 7, 1.5) << degrees;
    EXPECT_TRUE(result.warnings.empty());
  }
}

TEST_P(Destriping, TakesRowsAndColumnsInOnePass) {
  const cv::Mat1d clean = picture();
  const cv::Mat plaid = clean + 6 * lines(clean.size(), 0) + 5 * lines(clean.size(), 90, 4);
  const Result result = process(plaid, destripe());
  EXPECT_GE(gain_of(result, clean), 10);
  EXPECT_EQ(result.stripes.size(), 2U);
}

TEST_P(Destriping, AStatedAngleOrModelLimitsTheSearch) {
  const cv::Mat1d clean = picture();
  const cv::Mat striped = clean.mul(1 + 0.08 * lines(clean.size(), 25));
  EXPECT_TRUE(same_pixels(process(striped, destripe("angle: 90, model: auto")).filtered, striped));
  for (const char* keys :
       {"angle: 25, model: auto", "angle: 205, model: gain", "angle: auto, model: gain"}) {
    const Result result = process(striped, destripe(keys));
    EXPECT_GE(gain_of(result, clean), 7) << keys;
    EXPECT_EQ(result.stripes.at(0).model, StripeModel::gain) << keys;
  }
  EXPECT_EQ(process(striped, destripe("model: offset")).stripes.at(0).model, StripeModel::offset);
}

TEST_P(Destriping, GainsPaintNothingIntoADarkField) {
  cv::Mat1b field(360, 400, std::uint8_t{0});
  cv::circle(field, {200, 180}, 140, 255, cv::FILLED);
  cv::Mat1d signal = picture() * 12;
  signal.setTo(0, ~field);
  const cv::Mat1d background = 100 + 3 * gaussian_noise(field.size(), 9);
  const cv::Mat counts =
      as_depth(background + signal.mul(1 + 0.08 * lines(field.size(), 0)), CV_16U);
  const Result result = process(counts, destripe());
  EXPECT_GE(gain_of(result, background + signal), 9);
  EXPECT_EQ(result.stripes.at(0).model, StripeModel::gain);
  EXPECT_LT(
      cv::norm(result.filtered, counts, cv::NORM_L2, ~field) / std::sqrt(cv::countNonZero(~field)),
      1);
}

TEST_P(Destriping, BlankPartsStayBlank) {
  cv::Mat1b striped = as_depth(picture() + 8 * lines({400, 360}, 90), CV_8U);
  striped.rowRange(0, 70) = 0;
  const Result result = process(striped, destripe());
  EXPECT_EQ(cv::countNonZero(result.filtered.rowRange(0, 70)), 0);
  EXPECT_GE(psnr(as_depth(result.filtered, CV_64F).rowRange(70, 360), picture().rowRange(70, 360)),
            40);
}

TEST_P(Destriping, FollowsStreaksThatFade) {
  const cv::Mat1d clean = picture();
  const cv::Mat1d streaked = clean.mul(curtain(clean.size()));
  for (const bool turns : {false, true}) {
    const Result result = process(turns ? cv::Mat1d(streaked.t()) : streaked, destripe());
    EXPECT_GE(gain_of(result, turns ? cv::Mat1d(clean.t()) : clean), 5);
    ASSERT_EQ(result.stripes.size(), 1U);
    EXPECT_EQ(result.stripes[0].model, StripeModel::streak);
  }
  EXPECT_GE(gain_of(process(streaked, destripe("angle: 90, model: streak")), clean), 5);
}

TEST_P(Destriping, MendsDeadLinesAndNoOthers) {
  cv::Mat1d clean;
  cv::GaussianBlur(picture(), clean, {}, 1.5);
  cv::Mat1d spoilt = clean.clone();
  spoilt.col(57) = 0;
  spoilt.colRange(200, 202) = 255;
  spoilt.col(300) = 120;
  spoilt.row(99) += 60;
  for (const char* keys : {"angle: auto, model: auto", "angle: auto, model: dead"}) {
    const Result result = process(spoilt, destripe(keys));
    EXPECT_LT(max_difference(result.filtered, clean), 25) << keys;
    EXPECT_LT(
        max_difference(result.filtered.row(99).colRange(0, 50), clean.row(99).colRange(0, 50)),
        0.5);
    EXPECT_EQ(cv::countNonZero(result.filtered.rowRange(0, 99) != spoilt.rowRange(0, 99)), 4 * 99);
    ASSERT_EQ(result.stripes.size(), 2U);
    EXPECT_EQ(result.stripes[0].lines, 4);
    EXPECT_EQ(result.stripes[1].lines, 1);
  }
}

TEST_P(Destriping, MendsDeadLinesThroughFlatParts) {
  cv::Mat1d clean;
  cv::GaussianBlur(picture(), clean, {}, 1.5);
  const cv::Rect saturated(30, 70, 90, 60);
  clean(saturated) = 255;
  cv::Mat1d spoilt = clean.clone();
  spoilt.col(57) = 0;
  spoilt.row(99) = 0;
  const cv::Mat filtered = process(spoilt, destripe("angle: auto, model: auto")).filtered;
  EXPECT_LT(max_difference(filtered(saturated), clean(saturated)), 0.01);
}

TEST_P(Destriping, LeavesTheDashedRulesOfAForm) {
  cv::Mat1b form(400, 640, 255);
  for (int y = 41; y < form.rows; y += 43) {
    for (int x = 38; x < 600; x += 8) form(cv::Rect(x, y, 4, 1)) = 30;
  }
  // JPEG's ringing keeps the paper beside a rule from being blank.
  for (const int quality : {60, 75, 90}) {
    std::vector<uchar> bytes;
    cv::imencode(".jpg", form, bytes, {cv::IMWRITE_JPEG_QUALITY, quality});
    const cv::Mat saved = cv::imdecode(bytes, cv::IMREAD_GRAYSCALE);
    EXPECT_EQ(max_difference(process(saved, destripe()).filtered, saved), 0) << quality;
  }
}

TEST_P(Destriping, LeavesTheLinesOfGraphPaper) {
  for (int pitch = 8; pitch < 16; ++pitch) {
    cv::Mat1b fine(840, 1000);
    fine.forEach([&](uchar& value, const int* at) {
      const auto is_on = [&](int every) { return at[0] % every < 2 || at[1] % every < 2; };
      value = is_on(5 * pitch) ? 150 : is_on(pitch) ? 200 : 255;
    });
    cv::Mat1b paper;
    cv::resize(fine, paper, {}, 0.5, 0.5, cv::INTER_AREA);
    for (const cv::Mat1b& drawn : {paper, cv::Mat1b(255 - paper)})
      EXPECT_EQ(max_difference(process(drawn, destripe("model: dead")).filtered, drawn), 0)
          << pitch;
  }
}

/// A trace on paper with every fifth line darker, as a scanner sees it. The pitch is in half
/// pixels.
cv::Mat1b scanned_graph_paper(int pitch) {
  cv::Mat1b fine(1040, 1400);
  fine.forEach([&](uchar& value, const int* at) {
    const auto is_on = [&](int every) { return at[0] % every < 2 || at[1] % every < 2; };
    const bool is_trace = std::abs(at[0] - 500 - 200 * std::sin(at[1] / 90.0)) < 3;
    value = is_trace ? 30 : is_on(5 * pitch) ? 140 : is_on(pitch) ? 190 : 230;
  });
  cv::Mat1b paper;
  cv::resize(fine, paper, {}, 0.5, 0.5, cv::INTER_AREA);
  return as_depth(as_depth(paper, CV_64F) + 2 * gaussian_noise(paper.size()), CV_8U);
}

TEST_P(Destriping, LeavesScannedGraphPaper) {
  for (int pitch = 7; pitch < 40; pitch += 3) {
    const cv::Mat grey = scanned_graph_paper(pitch);
    cv::Mat red;
    cv::merge(std::vector<cv::Mat>{grey, grey, grey / 2 + 120}, red);
    for (const cv::Mat& paper : {grey, red})
      EXPECT_EQ(max_difference(process(paper, destripe()).filtered, paper), 0) << pitch;
  }
}

TEST_P(Destriping, TakesTheLinesOfGraphPaperOnlyWhenTheyAreStated) {
  const cv::Mat paper = scanned_graph_paper(30);
  EXPECT_EQ(max_difference(process(paper, destripe("model: dead")).filtered, paper), 0);
  const cv::Mat filtered = process(paper, destripe("angle: 90, model: dead")).filtered;
  const auto depth = [](const cv::Mat& image) {
    return cv::mean(image.col(79))[0] - cv::mean(image.col(75))[0];
  };
  EXPECT_GT(depth(paper), 70);
  EXPECT_NEAR(depth(filtered), 0, 1);
}

TEST_P(Destriping, MendsEvenlySpacedLinesThatAreNotGraphPaper) {
  cv::Mat1d clean;
  cv::GaussianBlur(picture({900, 840}), clean, {}, 1.5);
  // These are a sensor's channels, the seams of a detector's tiles, and stuck lines.
  for (const auto& [across, down, gain] :
       {std::tuple(32, 1000, 1.0), std::tuple(256, 256, 1.0), std::tuple(100, 100, 0.0)}) {
    cv::Mat1d spoilt = clean.clone();
    for (int x = across; x < clean.cols - 5; x += across) spoilt.col(x) = clean.col(x) * gain - 60;
    for (int y = down; y < clean.rows; y += down) spoilt.row(y) = clean.row(y) * gain - 60;
    const cv::Mat filtered = process(spoilt, destripe()).filtered;
    EXPECT_LT(cv::norm(filtered, clean), cv::norm(spoilt, clean) / 10) << across;
  }
}

TEST_P(Destriping, LeavesTheGapsBetweenColumnsOfLettersButMendsADeadLineInFaintLight) {
  cv::Mat1b page(400, 480);
  cv::RNG(5).fill(page, cv::RNG::UNIFORM, 0, 256);
  for (int y = 0; y < page.rows; y += 16) page.rowRange(y, y + 5) = 255;
  for (int x = 7; x < page.cols; x += 8) page.col(x) = 255;
  EXPECT_EQ(max_difference(process(page, destripe("model: dead")).filtered, page), 0);

  // Few photons also come back to black, but seldom four pixels at once.
  std::mt19937 random(page.total());
  std::poisson_distribution<int> photons(1);
  cv::Mat1b faint(2048, 128);
  for (uchar& count : faint) count = static_cast<uchar>(photons(random));
  faint.col(57) = 200;
  const cv::Mat1d counts = as_depth(faint, CV_64F);
  const cv::Mat1d mended = as_depth(process(faint, destripe("model: dead")).filtered, CV_64F);
  EXPECT_LE(max_difference(mended.col(57), (counts.col(56) + counts.col(58)) / 2), 0.5);
}

TEST_P(Destriping, DoesNotTakeAStuckLineForAnOffset) {
  // The picture changes much less down the line than across it.
  cv::Mat1d clean(200, 200);
  clean.forEach([](double& value, const int* at) { value = at[1] + 0.01 * at[0]; });
  cv::Mat1d spoilt = clean.clone();
  spoilt.col(57) = 255;
  EXPECT_LT(max_difference(process(spoilt, destripe("model: dead")).filtered, clean), 0.01);
}

TEST_P(Destriping, WorksInAnyUnitsAndBesideAHotPixel) {
  const cv::Mat1d clean = picture();
  cv::Mat1d striped = clean + 8 * lines(clean.size(), 90);
  striped(100, 100) = 1e5;
  for (const double unit : {1e-12, 1.0, 1e12}) {
    cv::Mat1d result =
        as_depth(process(as_depth((striped - 100) * unit, CV_32F), destripe()).filtered, CV_64F) /
            unit +
        100;
    EXPECT_NEAR(result(100, 100), 1e5, 1e4);
    result(100, 100) = clean(100, 100);
    EXPECT_GE(psnr(result, clean), 40) << unit;
  }
}

TEST_P(Destriping, DoubtfulStripesAreReportedAndLeftUnlessSensitivityIsRaised) {
  const cv::Mat1d clean = picture() + 3 * gaussian_noise({400, 360}, 7);
  int doubted = 0;
  for (int step = 0; step <= 40; ++step) {
    const cv::Mat frame = clean + 0.025 * step * lines(clean.size(), 90);
    const Result result = process(frame, destripe());
    EXPECT_EQ(same_pixels(result.filtered, frame), result.stripes.empty()) << step;
    for (const Stripes& each : result.stripes) EXPECT_GE(each.confidence, 0.5);
    if (result.doubtful.empty()) continue;
    ++doubted;
    EXPECT_LT(result.doubtful[0].confidence, 0.5);
    EXPECT_FALSE(same_pixels(process(frame, destripe("sensitivity: 2")).filtered, frame)) << step;
  }
  EXPECT_GT(doubted, 0);
  EXPECT_GE(gain_of(process(cv::Mat(clean + 1.2 * lines(clean.size(), 90)), destripe()), clean), 3);
}

TEST_P(Destriping, TakesStripesThatCoverAPart) {
  const cv::Mat1d clean = picture();
  for (const cv::Rect part : {cv::Rect(0, 0, 200, 360), cv::Rect(0, 0, 400, 200)}) {
    cv::Mat1d striped = clean.clone();
    striped(part) += 8 * lines(part.size(), 90);
    EXPECT_GE(gain_of(process(striped, destripe()), clean), 3) << part;
  }
}

TEST_P(Destriping, TakesWideBands) {
  cv::Mat1d bands;
  cv::GaussianBlur(lines({400, 360}, 0), bands, {}, 4);
  const cv::Mat1d clean = picture() + 2 * gaussian_noise(bands.size(), 7);
  EXPECT_GE(gain_of(process(cv::Mat(clean + 30 * bands), destripe()), clean), 3);
}

TEST_P(Destriping, TakesStripesBehindAStarWithSpikes) {
  cv::Mat1d sky = 100 + 3 * gaussian_noise({256, 256}, 7);
  sky.forEach([](double& value, const int* at) {
    const double x = std::abs(at[1] - 128);
    const double y = std::abs(at[0] - 128);
    value += 3000 / std::pow(1 + (x * x + y * y) / 64, 1.5) +
             300 * (std::exp(-y - x / 60) + std::exp(-x - y / 60));
  });
  EXPECT_GE(gain_of(process(cv::Mat(sky + 5 * lines(sky.size(), 0)), destripe()), sky), 1);
}

TEST_P(Destriping, StripesInOneColourLeaveTheOthersAlone) {
  std::vector<cv::Mat> colours{picture({400, 360}, 1), picture({400, 360}, 2),
                               picture({400, 360}, 3)};
  cv::Mat clean;
  cv::Mat striped;
  cv::merge(colours, clean);
  colours[2] += 8 * lines(clean.size(), 90);
  cv::merge(colours, striped);
  const Result result = process(striped, destripe());
  EXPECT_GE(gain_of(result, clean), 7);
  EXPECT_THAT(result.stripes, testing::ElementsAre(testing::Field(&Stripes::channel, 2)));
}

TEST_P(Destriping, LeavesCleanPicturesAloneAndSaysSo) {
  cv::Mat1b page(600, 500, 235);
  for (int y = 30; y < 590; y += 22) {
    cv::putText(page, "The quick brown fox jumps over a lazy dog " + std::to_string(y * y),
                {y % 17, y}, cv::FONT_HERSHEY_COMPLEX, 0.6, 20);
  }
  page += noise(page.size()) / 40;
  cv::Mat1b photons = noise({300, 300}) > 250;
  for (const cv::Mat& image :
       {scene({400, 360}), cv::Mat(page), staves({620, 800}, 50), staves({620, 800}, 0),
        cv::Mat(photons), noise({300, 200}, CV_16UC3), noise({24, 24}), noise({1, 1}),
        noise({900, 25}), noise({25, 900}), cv::Mat(cv::Mat1f(64, 80, 77))}) {
    const Result result = process(image, destripe());
    EXPECT_TRUE(same_pixels(result.filtered, image)) << image.size();
    EXPECT_THAT(result.warnings, testing::ElementsAre("destripe found no stripes")) << image.size();
  }
}

TEST_P(Destriping, LeavesCleanPhotosAlone) {
  FOURCORNER_NEEDS_DATA();
  for (const char* folder : {"photos", "lighting", "sequence/kitti"}) {
    for (const auto& path : data_files(folder)) {
      const cv::Mat image = read_image(path);
      EXPECT_GE(psnr(process(image, destripe()).filtered, image), 50) << path;
    }
  }
}

TEST_P(Destriping, CleansRealMicrographs) {
  FOURCORNER_NEEDS_DATA();
  const auto vertical_stripes = [](const cv::Mat& image) {
    cv::Mat along;
    cv::Mat both;
    cv::GaussianBlur(as_depth(grey(image), CV_64F), along, {1, 97}, 0, 12);
    cv::GaussianBlur(along, both, {33, 1}, 4);
    return cv::norm(along, both);
  };
  const cv::Mat sheet = grey(read_image(data_path("stripes/light_sheet.png")));
  EXPECT_LT(vertical_stripes(process(sheet, destripe()).filtered.t()),
            0.2 * vertical_stripes(sheet.t()));
  const cv::Mat milled = read_image(data_path("stripes/sem_curtain.tif"));
  EXPECT_LT(vertical_stripes(process(milled, destripe()).filtered), 0.3 * vertical_stripes(milled));
  const Result sinogram = process(read_image(data_path("stripes/sinogram.tif")), destripe());
  EXPECT_EQ(sinogram.stripes.at(0).lines, 2);
}

TEST_P(Destriping, TheManifestSaysWhatWasFoundAndInHowManyFramesNothingWas) {
  const ScratchFolder scratch;
  const cv::Mat clean = as_depth(picture(), CV_8U);
  const cv::Mat striped = as_depth(picture() + 8 * lines(clean.size(), 0), CV_8U);
  cv::imwrite(scratch / "a.tif", std::vector{clean, striped, striped});
  ASSERT_EQ(run_fourcorner({"batch", scratch / "a.tif", "-o", scratch / "out", "-c", "destripe",
                            "--backend", backend_name()})
                .status,
            0);
  const nlohmann::json line = read_manifest(scratch / "out").at(0);
  EXPECT_EQ(line.at("stripes").at(0).at("model"), "offset");
  EXPECT_EQ(line.at("stripes").at(0).at("angle"), 0);
  EXPECT_EQ(line.at("warnings"), nlohmann::json({"destripe found no stripes in 1 of 3 frames"}));
}

TEST(StripeLines, TakeMemoryInProportionToTheImage) {
  for (const algo::Extent size : {algo::Extent{256, 16000}, {16000, 256}, {2000, 2000}}) {
    for (const double degrees : {0, 10, 40, 50, 90, 130}) {
      const auto plan = filter::destripe::plan_stripe_lines(size, degrees);
      EXPECT_LT(plan.samples * plan.lines.area(), 2.5 * size.area()) << degrees;
    }
  }
}

}  // namespace
}  // namespace fourcorner::test
