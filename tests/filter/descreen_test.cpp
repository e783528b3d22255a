#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <set>

#include "support/backends.hpp"
#include "support/images.hpp"
#include "support/program.hpp"

namespace fourcorner::test {
namespace {

FOURCORNER_ON_BOTH_BACKENDS(Descreening);

const std::string descreen = "{filters: descreen, features: {detector: none}}";

cv::Mat1b photo(cv::Size size, int seed = 1) {
  cv::Mat soft;
  cv::GaussianBlur(scene(size, seed), soft, {}, 0.7);
  return soft * 0.7 + 40;
}

/// With detail at every scale, as a real photo has. On flat shapes alone, a blur has little to
/// lose.
cv::Mat1b textured_photo(cv::Size size) {
  cv::Mat sum = as_depth(photo(size), CV_32F);
  for (const int sigma : {1, 2, 4, 8}) {
    cv::Mat octave;
    cv::GaussianBlur(noise(size, CV_32F, sigma) - 127.5, octave, {}, sigma);
    sum += 0.4 * sigma * octave;
  }
  return as_depth(sum, CV_8U);
}

/// Round dots whose area follows the tone, drawn three times finer and then scanned.
cv::Mat1b printed(const cv::Mat1b& tones, double period, double degrees) {
  cv::Mat1b fine;
  cv::resize(tones, fine, {}, 3, 3);
  const double fx = std::cos(degrees * CV_PI / 180) / (3 * period);
  const double fy = std::sin(degrees * CV_PI / 180) / (3 * period);
  cv::Mat1b levels;
  cv::equalizeHist(
      as_depth(wave(fine.size(), fx, fy, 63) + wave(fine.size(), -fy, fx, 63) + 128, CV_8U),
      levels);
  cv::Mat1b paper = fine > levels;
  cv::GaussianBlur(paper, paper, {}, 1.2);
  cv::resize(paper, paper, tones.size(), 0, 0, cv::INTER_AREA);
  return paper;
}

cv::Mat1b text_page(cv::Size size) {
  cv::Mat1b page(size, 255);
  cv::RNG random(2);
  for (int y = 20; y < size.height; y += 24) {
    std::string line(size.width / 8, ' ');
    for (char& letter : line) letter = static_cast<char>(random.uniform('a', 'z'));
    cv::putText(page, line, {8, y}, cv::FONT_HERSHEY_COMPLEX, 0.55, 0, 1, cv::LINE_AA);
  }
  return page;
}

/// Each place holds `length` characters, which are the same in all of them if it `repeats`.
cv::Mat1b table(cv::Size pitch, int length, bool repeats, double scale, int boldness) {
  cv::Mat1b page(1260, 1380, 255);
  cv::RNG random(5);
  std::string word(length, '0');
  for (int y = pitch.height; y < page.rows; y += pitch.height) {
    for (int x = 5; x < page.cols; x += pitch.width) {
      if (repeats) random = cv::RNG(pitch.area());
      for (char& letter : word) letter = static_cast<char>(random.uniform('A', 'Z'));
      cv::putText(page, word, {x, y}, cv::FONT_HERSHEY_SIMPLEX, scale, 10, boldness, cv::LINE_AA);
    }
  }
  cv::resize(page, page, page.size() / 3, 0, 0, cv::INTER_AREA);
  return page;
}

cv::Rect grown(cv::Rect box, int by) { return box - cv::Point(by, by) + cv::Size(2 * by, 2 * by); }

double best_blur(const cv::Mat& print, const cv::Mat& clean, double period) {
  double best = 0;
  for (const double share : {0.3, 0.35, 0.4, 0.45, 0.5}) {
    cv::Mat blurred;
    cv::GaussianBlur(print, blurred, {}, share * period);
    best = std::max(best, psnr(blurred, clean));
  }
  return best;
}

TEST_P(Descreening, MeasuresAnyScreenAndMatchesTheBestBlur) {
  const cv::Mat1b clean = textured_photo({420, 300});
  for (const auto& [period, degrees] :
       {std::pair{3.1, 45.0}, {4.4, 15.0}, {6.3, 0.0}, {9.7, 75.0}, {21.0, 45.0}}) {
    const cv::Mat print = printed(clean, period, degrees);
    const Result result = process(print, descreen);
    ASSERT_EQ(result.screens.size(), 1U) << period;
    EXPECT_NEAR(result.screens[0].period, period, 0.01 * period);
    EXPECT_NEAR(std::remainder(result.screens[0].angle - degrees, 90), 0, 0.5);
    EXPECT_EQ(result.screens[0].box, cv::Rect({}, clean.size()));
    EXPECT_GE(psnr(result.filtered, clean), best_blur(print, clean, period) - 0.3) << period;
  }
}

TEST_P(Descreening, TreatsEachPhotoOfAPageByItsOwnScreenAndLeavesTheText) {
  struct Photo {
    cv::Rect box;
    double period;
    double degrees;
  };
  const std::vector<Photo> photos{
      {{430, 350, 400, 300}, 9, 45}, {{50, 40, 330, 260}, 4, 15}, {{560, 70, 200, 170}, 4, 45}};
  cv::Mat1b page = text_page({880, 700});
  for (const Photo& each : photos) {
    page(grown(each.box, 24)) = 255;
    printed(photo(each.box.size()), each.period, each.degrees).copyTo(page(each.box));
  }
  const Result result = process(page, descreen);
  ASSERT_EQ(result.screens.size(), photos.size());
  cv::Mat changed = result.filtered != page;
  for (std::size_t i = 0; i < photos.size(); ++i) {
    const cv::Rect box = photos[i].box;
    EXPECT_NEAR(result.screens[i].period, photos[i].period, 0.05);
    EXPECT_EQ(result.screens[i].box & grown(box, -6), grown(box, -6));
    EXPECT_EQ(result.screens[i].box | grown(box, 20), grown(box, 20));
    EXPECT_GE(
        psnr(result.filtered(grown(box, -10)), photo(box.size())(grown({{}, box.size()}, -10))),
        27);
    changed(grown(box, 24)) = 0;
  }
  EXPECT_EQ(cv::countNonZero(changed), 0);
}

TEST_P(Descreening, FindsAllFourInksOfAColourPrint) {
  const cv::Size size(320, 260);
  const cv::Mat1b black = photo(size, 4) / 4 + 170;
  std::vector<cv::Mat> clean;
  std::vector<cv::Mat> print;
  for (const double degrees : {0, 75, 15}) {
    const cv::Mat1b ink = photo(size, static_cast<int>(clean.size()) + 1);
    clean.push_back(ink.mul(black, 1 / 255.0));
    print.push_back(printed(ink, 5, degrees).mul(printed(black, 5, 45), 1 / 255.0));
  }
  cv::Mat truth;
  cv::Mat scan;
  cv::merge(clean, truth);
  cv::merge(print, scan);
  const Result result = process(scan, descreen);
  std::vector<int> angles(result.screens.size());
  for (std::size_t i = 0; i < angles.size(); ++i) angles[i] = cvRound(result.screens[i].angle) % 90;
  EXPECT_THAT(angles, testing::UnorderedElementsAre(0, 15, 45, 75));
  EXPECT_GE(psnr(result.filtered, truth), best_blur(scan, truth, 5) - 0.3);
}

TEST_P(Descreening, TakesOneBitAndDeepScans) {
  const cv::Mat1b clean = photo({300, 280});
  const cv::Mat print = printed(clean, 7.3, 45);
  EXPECT_GE(psnr(process(print > 127, descreen).filtered, clean), 24);
  const cv::Mat expected = filter(print, "descreen");
  cv::Mat1w deep = as_depth(print, CV_16U) * 16;
  EXPECT_LT(max_difference(filter(deep, "descreen") / 16, expected), 0.01);
  EXPECT_LT(max_difference(filter(as_depth(print, CV_64F) * 1e-9, "descreen") * 1e9,
                           as_depth(expected, CV_64F)),
            0.01);
  deep(9, 9) = 65535;
  EXPECT_EQ(process(deep, descreen).screens.size(), 1U);
}

TEST_P(Descreening, KeepsTheDetailThatACoarseScreenLetsThrough) {
  const cv::Mat1b clean = text_page({400, 300}) * 0.6 + 50;
  const cv::Mat print = printed(clean, 4.5, 45);
  EXPECT_GE(psnr(process(print, descreen).filtered, clean), best_blur(print, clean, 4.5) + 1);
}

TEST_P(Descreening, DeperiodicLeavesItTheScreenInEitherOrder) {
  cv::Mat1b page = text_page({600, 500});
  const cv::Rect box(100, 100, 300, 240);
  page(grown(box, 24)) = 255;
  printed(photo(box.size()), 5, 45).copyTo(page(box));
  for (const cv::Mat& print : {cv::Mat(page), cv::Mat(printed(photo({400, 300}), 5, 15))}) {
    const cv::Mat alone = filter(print, "descreen");
    // What differs is the moiré of the dots with the pixels, which is a tone like any other.
    for (const char* both : {"deperiodic, descreen", "descreen, deperiodic",
                             "deperiodic, {type: convolve, kernel: [[1]]}, descreen"})
      EXPECT_GE(psnr(filter(print, both), alone), 40) << both;
  }
}

TEST_P(Descreening, ReportsEveryPatchOfASheetOfHundreds) {
  cv::Mat1b swatch(150, 150, 255);
  printed(cv::Mat1b(90, 90, 128), 3.7, 45).copyTo(swatch(cv::Rect(30, 30, 90, 90)));
  std::set<std::pair<int, int>> places;
  for (const PrintScreen& each : process(cv::repeat(swatch, 17, 17), descreen).screens)
    places.emplace(each.box.x / 150, each.box.y / 150);
  EXPECT_EQ(places.size(), 289U);
}

/// The page repeats itself, so its result must too, wherever the bands meet.
TEST_P(Descreening, TheBandsOfAVeryLargePageLeaveNoSeam) {
  constexpr int side = 512;
  const cv::Mat tile = printed(photo({side, side}), 4 * std::sqrt(2.0), 45);
  const cv::Mat page =
      process(cv::repeat(tile, 17, 16), descreen).filtered.colRange(side, 2 * side);
  const cv::Mat small =
      process(cv::repeat(tile, 3, 3), descreen).filtered({side, side, side, side});
  EXPECT_LT(amplitude_of(small, 0.125, 0.125), 0.01 * amplitude_of(tile, 0.125, 0.125));
  const cv::Mat second = page.rowRange(side, 2 * side);
  EXPECT_GT(psnr(second, small), 45);
  EXPECT_LE(max_difference(page.rowRange(side, 16 * side), cv::repeat(second, 15, 1)), 1);
}

TEST_P(Descreening, SharpnessScalesTheCutoff) {
  const cv::Mat print = as_depth(wave({256, 256}, 0.2, 0, 40) + wave({256, 256}, 0, 0.2, 40) +
                                     wave({256, 256}, 0.08, 0.03, 5) + 128,
                                 CV_32F);
  for (const double sharpness : {0.6, 1.0}) {
    const double gain = 1 / (1 + std::pow(std::hypot(0.08, 0.03) / (0.62 * 0.2 * sharpness), 12));
    const cv::Mat result =
        filter(print, "{type: descreen, sharpness: " + std::to_string(sharpness) + "}");
    EXPECT_NEAR(amplitude_of(result, 0.08, 0.03), 5 * gain, 0.15);
  }
}

TEST_P(Descreening, LeavesTextGridsAndPhotosAloneAndSaysSo) {
  cv::Mat1b graph_paper(400, 400, 240);
  for (int i = 0; i < 400; i += 12) graph_paper.row(i) = graph_paper.col(i) = 100;
  for (const cv::Mat& image : {cv::Mat(text_page({500, 400})), cv::Mat(graph_paper),
                               scene({300, 200}), noise({131, 97}, CV_16UC3), noise({1, 1}),
                               noise({300, 5}), cv::Mat(cv::Mat1f(64, 80, 77))}) {
    const Result result = process(image, descreen);
    EXPECT_TRUE(same_pixels(result.filtered, image)) << image.size();
    EXPECT_THAT(result.warnings, testing::ElementsAre("descreen found no print screen"));
  }
}

TEST_P(Descreening, TheHarmonicsOfFineGraphPaperAreNoScreen) {
  for (int pitch = 6; pitch < 12; ++pitch) {
    cv::Mat1b paper(400, 400, 250);
    for (int i = 0; i < 400; i += pitch) paper.row(i) = paper.col(i) = i % 5 == 0 ? 150 : 200;
    EXPECT_TRUE(same_pixels(process(paper, descreen).filtered, paper)) << pitch;
  }
}

TEST_P(Descreening, CharactersOnASquareGridAreNoScreen) {
  for (const int pitch : {39, 50, 64, 83}) {
    const cv::Mat page = table({pitch, pitch}, 1, false, pitch / 40.0, 6);
    EXPECT_TRUE(same_pixels(process(page, descreen).filtered, page)) << pitch;
  }
}

TEST_P(Descreening, ThePresetLeavesATableOfEqualEntries) {
  const Options preset =
      load_options("descreen", {"backend=" + backend_name(), "features.detector=none"});
  for (int i = 0; i < 12; ++i) {
    const cv::Mat page = table({150 + 2 * i, 60 + 7 * i % 40}, 3 + i % 3, true, 1.6 + 0.01 * i, 10);
    EXPECT_TRUE(same_pixels(process(page, preset).filtered, page)) << i;
  }
}

TEST_P(Descreening, ThePresetCleansARealPageAndLeavesCleanPhotosAlone) {
  FOURCORNER_NEEDS_DATA();
  const Options preset =
      load_options("descreen", {"backend=" + backend_name(), "features.detector=none"});
  const cv::Mat page = read_image(data_path("periodic/pageseg1.tif"));
  const Result result = process(page, preset);
  ASSERT_EQ(result.screens.size(), 1U);
  const cv::Rect picture(620, 1980, 630, 440);
  EXPECT_GT((result.screens[0].box & picture).area(), 0.95 * picture.area());
  cv::Mat changed = result.filtered != page;
  changed(grown(picture, 16)) = 0;
  EXPECT_EQ(cv::countNonZero(changed), 0);
  for (const auto& path : data_files("photos")) {
    const cv::Mat image = read_image(path);
    EXPECT_GE(psnr(process(image, preset).filtered, image), 50) << path;
  }
}

TEST_P(Descreening, TheManifestPlacesAScreenInTheWholePageWithItsRuling) {
  const ScratchFolder scratch;
  cv::Mat1b page(400, 500, 255);
  printed(photo({240, 200}), 6, 30).copyTo(page(cv::Rect(200, 160, 240, 200)));
  cv::imwrite(
      scratch / "a.tif", page,
      {cv::IMWRITE_TIFF_RESUNIT, 2, cv::IMWRITE_TIFF_XDPI, 600, cv::IMWRITE_TIFF_YDPI, 600});
  ASSERT_EQ(run_fourcorner({"batch", scratch / "a.tif", "-o", scratch / "out", "-c", "descreen",
                            "--set", "region=[120, 80, 900, 900]", "--backend", backend_name()})
                .status,
            0);
  const nlohmann::json line = read_manifest(scratch / "out").at(0);
  const nlohmann::json& screen = line.at("screens").at(0);
  EXPECT_NEAR(screen.at("lines_per_inch"), 100, 0.5);
  EXPECT_NEAR(screen.at("angle"), 30, 0.3);
  EXPECT_NEAR(screen.at("box").at(0), 200, 8);
  EXPECT_NEAR(screen.at("box").at(1), 160, 8);
  EXPECT_TRUE(line.at("warnings").empty());
}

}  // namespace
}  // namespace fourcorner::test
