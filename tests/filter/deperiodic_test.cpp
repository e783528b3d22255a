#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>

#include "support/backends.hpp"
#include "support/images.hpp"
#include "support/program.hpp"

namespace fourcorner::test {
namespace {

FOURCORNER_ON_BOTH_BACKENDS(Deperiodicity);

const std::string deperiodic = "{filters: deperiodic, features: {detector: none}}";

/// Grain and pattern in a part that should be smooth.
double roughness(const cv::Mat& part) {
  cv::Mat smooth;
  cv::GaussianBlur(as_depth(part, CV_32F), smooth, {}, 3);
  return cv::norm(as_depth(part, CV_32F), smooth) / std::sqrt(part.total() * part.channels());
}

/// What of the photo itself looks like a change in a tone's amplitude, phase or frequency, as a
/// mean square. A least-squares fit that starts at the true tone removes that too.
double inseparable(const cv::Mat& photo, cv::Point2d tone, double phase) {
  cv::Mat detail = as_depth(grey(photo), CV_64F);
  detail -= cv::mean(detail);
  const cv::Mat1d turned = wave(photo.size(), tone.x, tone.y, 1, phase + CV_PI / 2);
  cv::Mat1d along_x = turned.clone();
  cv::Mat1d along_y = turned.clone();
  for (int x = 0; x < photo.cols; ++x) along_x.col(x) *= x - photo.cols / 2.0;
  for (int y = 0; y < photo.rows; ++y) along_y.row(y) *= y - photo.rows / 2.0;
  double energy = 0;
  for (const cv::Mat1d& basis :
       {cv::Mat1d(wave(photo.size(), tone.x, tone.y, 1, phase)), turned, along_x, along_y}) {
    energy += std::pow(detail.dot(basis), 2) / basis.dot(basis);
  }
  return energy / static_cast<double>(photo.total());
}

TEST_P(Deperiodicity, SweepOfUnknownTonesOnPhotosReachesFiftyDecibels) {
  FOURCORNER_NEEDS_DATA();
  cv::RNG random(7);
  for (const char* name : {"camera.png", "chelsea.png", "gravel.png", "kodim08.png"}) {
    const cv::Mat photo = with_less_contrast(read_image(data_path("photos") / name));
    struct Figures {
      double worst, median, informed_median;
    };
    const auto sweep = [&](double lowest, double highest) {
      std::vector<double> found;
      std::vector<double> informed;
      for (int trial = 0; trial < 15; ++trial) {
        cv::Mat pattern = cv::Mat::zeros(photo.size(), CV_64F);
        double least_error = 2.0 / 12;  // The most that rounding twice adds.
        for (const double amplitude : {16, 10, 8}) {
          const double radius = random.uniform(lowest, highest);
          const double angle = random.uniform(0.0, CV_PI);
          const double phase = random.uniform(0.0, 6.0);
          const cv::Point2d tone(radius * std::cos(angle), radius * std::sin(angle));
          pattern += wave(photo.size(), tone.x, tone.y, amplitude, phase);
          least_error += inseparable(photo, tone, phase);
        }
        found.push_back(psnr(process(with_pattern(photo, pattern), deperiodic).filtered, photo));
        informed.push_back(10 * std::log10(255 * 255 / least_error));
      }
      std::sort(found.begin(), found.end());
      std::sort(informed.begin(), informed.end());
      RecordProperty(
          cv::format("%s from %.2f", name, lowest),
          cv::format("worst %.1f, median %.1f, informed %.1f", found[0], found[7], informed[7]));
      return Figures{found[0], found[7], informed[7]};
    };
    EXPECT_GE(
        psnr(process(with_pattern(photo, three_tones(photo.size())), deperiodic).filtered, photo),
        50)
        << name;
    EXPECT_GE(sweep(0.1, 0.45).worst, 50) << name;
    // Down here gravel holds strong waves of its own.
    const Figures coarse = sweep(0.05, 0.1);
    EXPECT_GE(coarse.median, std::min(50.0, coarse.informed_median - 1)) << name;
    EXPECT_GE(coarse.worst, 42) << name;
  }
}

TEST_P(Deperiodicity, SeparatesTonesThatLieAFewBinsApart) {
  const cv::Mat clean = scene({450, 300});
  for (const cv::Point2d apart : {cv::Point2d(0.8, 1.8), {1.8, -1.4}, {2.4, 1.6}, {5.3, 0.2}}) {
    const cv::Mat pattern =
        wave(clean.size(), 22.4 / 450, -11.2 / 300, 16) +
        wave(clean.size(), (22.4 + apart.x) / 450, (apart.y - 11.2) / 300, 10, 1);
    EXPECT_GE(psnr(process(with_pattern(clean, pattern), deperiodic).filtered, clean), 50) << apart;
  }
}

TEST_P(Deperiodicity, LeavesCleanPhotosAndTextAlone) {
  FOURCORNER_NEEDS_DATA();
  for (const char* folder : {"photos", "lighting", "sequence/kitti"}) {
    for (const auto& path : data_files(folder)) {
      const cv::Mat image = read_image(path);
      EXPECT_GE(psnr(process(image, deperiodic).filtered, image), 50) << path;
    }
  }
}

TEST_P(Deperiodicity, ReportsWhatItRemoved) {
  const cv::Mat clean = scene({403, 301});
  const Result result = process(with_pattern(clean, three_tones(clean.size())), deperiodic);
  EXPECT_LE(max_difference(result.filtered, clean), 1);
  const std::vector<Tone> expected{
      {0.1137F, 0.0713F, 16}, {0.0419F, -0.1931F, 10}, {0.3171F, 0.2293F, 8}};
  ASSERT_EQ(result.tones.size(), expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    EXPECT_NEAR(result.tones[i].fx, expected[i].fx, 2e-5);
    EXPECT_NEAR(result.tones[i].fy, expected[i].fy, 2e-5);
    EXPECT_NEAR(result.tones[i].amplitude, expected[i].amplitude, 0.2);
  }
  EXPECT_TRUE(process(clean, deperiodic).tones.empty());
}

TEST_P(Deperiodicity, TakesTonesOnTheAxesAndAtNyquist) {
  const cv::Mat clean = scene({400, 301});
  for (const cv::Point2d tone : {cv::Point2d(0, 0.0831),
                                 {0.2317, 0},
                                 {0, 0.5},
                                 {0.5, 0},
                                 {0.5, 0.5},
                                 {0.5, 0.1234},
                                 {0.001, 0.3}}) {
    const cv::Mat noisy = with_pattern(clean, wave(clean.size(), tone.x, tone.y, 12));
    EXPECT_GE(psnr(process(noisy, deperiodic).filtered, clean), 50) << tone;
  }
}

TEST_P(Deperiodicity, WorksInAnyUnits) {
  const cv::Mat clean = as_depth(scene({320, 240}), CV_32F);
  for (const double unit : {1e-12, 257.0, 1e12}) {
    const cv::Mat noisy = (with_pattern(clean, three_tones(clean.size())) - 100) * unit;
    EXPECT_GE(psnr(process(noisy, deperiodic).filtered / unit + 100, clean), 55) << unit;
  }
}

TEST_P(Deperiodicity, FollowsDriftingPhaseWithoutFlicker) {
  const cv::Mat panorama = scene({500, 240});
  for (int frame = 0; frame < 30; ++frame) {
    const cv::Mat clean = panorama.colRange(5 * frame, 5 * frame + 320);
    const Result result =
        process(with_pattern(clean, three_tones(clean.size(), 0.37 * frame)), deperiodic);
    EXPECT_EQ(result.tones.size(), 3U);
    EXPECT_LE(max_difference(result.filtered, clean), 1) << frame;
  }
}

TEST_P(Deperiodicity, IsNotSwitchedOffByAHotPixelOrAStar) {
  const cv::Mat clean = as_depth(scene({320, 240}), CV_16U) * 2 + 200;
  for (const int radius : {0, 6}) {
    cv::Mat bright = clean.clone();
    cv::Mat noisy = with_pattern(clean, three_tones(clean.size()));
    for (cv::Mat* image : {&bright, &noisy})
      cv::circle(*image, {170, 110}, radius, 65535, cv::FILLED);
    const cv::Mat result = process(noisy, deperiodic).filtered;
    EXPECT_LE(cv::norm(result, bright, cv::NORM_INF, bright != 65535), 1) << radius;
    EXPECT_GT(result.at<std::uint16_t>(110, 170), 65400);
  }
}

TEST_P(Deperiodicity, LeavesFlatMarginsFlat) {
  const cv::Mat picture = with_less_contrast(scene({300, 200}));
  const cv::Mat noisy = with_pattern(picture, three_tones(picture.size()));
  for (const cv::Vec3i& margin : {cv::Vec3i(70, 0, 0), {0, 150, 16}, {100, 120, 255}}) {
    const auto framed = [&](const cv::Mat& image) {
      cv::Mat frame;
      cv::copyMakeBorder(image, frame, margin[0], margin[0], margin[1], margin[1],
                         cv::BORDER_CONSTANT, margin[2]);
      return frame;
    };
    EXPECT_LE(max_difference(process(framed(noisy), deperiodic).filtered, framed(picture)), 1)
        << margin;
  }
}

TEST_P(Deperiodicity, KeepsTheStrongestOfThousandsOfPeaks) {
  // A tile that repeats has a peak every 16 bins. The tone's lies in the spectrum's last rows.
  const cv::Mat1d comb = cv::repeat(noise({96, 96}, CV_64F), 16, 16);
  const Result result = process(comb + wave(comb.size(), 0.2031, -0.0677, 30), deperiodic);
  ASSERT_FALSE(result.tones.empty());
  EXPECT_NEAR(result.tones[0].fy, -0.0677, 1e-4);
  EXPECT_NEAR(result.tones[0].amplitude, 30, 1);
}

TEST_P(Deperiodicity, FollowsAPhaseThatWandersFromLineToLine) {
  const cv::Mat clean = with_less_contrast(scene({400, 300}));
  for (const auto& [fx, wander] : {std::pair{0.07, 0.5}, {0.1853, 0.15}, {0.33, 3.0}}) {
    cv::Mat1d pattern = wave(clean.size(), 0.11, 0.27, 6);
    cv::RNG random(4);
    double phase = 0;
    for (int y = 0; y < pattern.rows; ++y)
      pattern.row(y) += wave({pattern.cols, 1}, fx, 0, 10, phase += random.gaussian(wander));
    const Result result = process(with_pattern(clean, pattern), deperiodic);
    EXPECT_GE(psnr(result.filtered, clean), 44) << fx;
    EXPECT_NEAR(result.tones.at(0).fx, fx, 1e-4);
    EXPECT_NEAR(result.tones.at(0).amplitude, 10, 0.5);
  }
}

TEST_P(Deperiodicity, TakesACarrierThatFillsABandOfTheSpectrum) {
  cv::Mat1d clean;
  cv::GaussianBlur(as_depth(with_less_contrast(scene({480, 360})), CV_64F), clean, {}, 1.5);
  clean += noise(clean.size(), CV_64F) / 64;
  cv::Mat1d leaking = clean.clone();
  cv::RNG random(4);
  for (int y = 0; y < clean.rows; ++y) {
    double phase = random.uniform(0.0, 7.0);
    double shift = 0;
    for (double& value : cv::Mat1d(leaking.row(y))) {
      shift = 0.95 * shift + random.gaussian(0.02);
      value += 8 * std::cos(phase += 2 * CV_PI * 0.24 + shift);
    }
  }
  const Result result = process(leaking, deperiodic);
  EXPECT_GE(psnr(result.filtered, clean), psnr(leaking, clean) + 10);
  EXPECT_NEAR(result.tones.at(0).fx, 0.24, 0.01);
}

TEST_P(Deperiodicity, AStatedToneIsTheOnlyOneRemoved) {
  const cv::Mat clean = scene({403, 301});
  const cv::Mat rest = with_pattern(clean, wave(clean.size(), 0.31, 0.2, 8));
  const cv::Mat both = with_pattern(rest, wave(clean.size(), 0.1137, -0.07, 9));
  EXPECT_GE(psnr(filter(both, "{type: deperiodic, fx: 0.1139, fy: -0.07}"), rest), 50);
}

TEST_P(Deperiodicity, LeavesMusicAlone) {
  for (const int margin : {0, 15, 100}) {
    const cv::Mat page = staves({600, 700}, margin);
    EXPECT_TRUE(same_pixels(process(page, deperiodic).filtered, page)) << margin;
  }
}

TEST_P(Deperiodicity, FlickerThatMultipliesLeavesTheShadowsClean) {
  const cv::Mat clean = as_depth(scene({400, 300}), CV_64F);
  for (const double fy : {0.043, 0.21}) {
    const cv::Mat flickering = clean.mul(wave(clean.size(), 0, fy, 0.15) + 1);
    const cv::Mat result = process(flickering, deperiodic).filtered;
    for (const cv::Mat part : {clean<50, clean> 200}) {
      EXPECT_LT(cv::norm(result, clean, cv::NORM_L2, part),
                cv::norm(flickering, clean, cv::NORM_L2, part) / 5)
          << fy;
    }
  }
}

TEST_P(Deperiodicity, LeavesABrickWallAlone) {
  for (const cv::Size brick : {cv::Size(40, 16), cv::Size(24, 11), cv::Size(70, 26)}) {
    cv::Mat1b wall(360, 480, 190);
    cv::RNG random(3);
    for (int row = 0; row * brick.height < wall.rows; ++row) {
      for (int x = -(row % 2) * brick.width / 2; x < wall.cols; x += brick.width) {
        cv::rectangle(wall, {x, row * brick.height, brick.width - 2, brick.height - 2},
                      random.uniform(85, 105), cv::FILLED);
      }
    }
    wall += noise(wall.size()) / 24;
    EXPECT_GE(psnr(process(wall, deperiodic).filtered, wall), 50) << brick;
    cv::Mat street = scene(wall.size());
    wall.rowRange(120, 360).copyTo(street.rowRange(120, 360));
    EXPECT_GE(psnr(process(street, deperiodic).filtered, street), 50) << brick;
  }
}

TEST_P(Deperiodicity, RestoresPixelsThatTheInterferenceClipped) {
  cv::Mat clean;
  cv::GaussianBlur(scene({320, 240}), clean, {}, 1);
  const cv::Mat noisy = with_pattern(clean, three_tones(clean.size()) * 6);
  ASSERT_GT(cv::countNonZero(noisy == 255), 3000);
  EXPECT_GE(psnr(process(noisy, deperiodic).filtered, clean), 38);
}

TEST_P(Deperiodicity, DescreenAlsoTakesAHalftoneOnPartOfAPage) {
  cv::Mat page = noise({400, 400}) / 64 + 220;
  const cv::Rect photo(30, 40, 150, 160);
  as_depth(wave(photo.size(), 0.17, 0.18, 40) + wave(photo.size(), 0.18, -0.17, 40) + 120, CV_8U)
      .copyTo(page(photo));
  const cv::Rect inner(60, 70, 90, 100);
  EXPECT_GT(roughness(process(page, deperiodic).filtered(inner)), 35);
  const cv::Mat descreened = filter(page, "{type: deperiodic, partial: true}");
  EXPECT_LT(roughness(descreened(inner)), 2);
  EXPECT_LT(roughness(descreened(cv::Rect(220, 0, 180, 400))), 2) << "the bare paper";
}

TEST_P(Deperiodicity, DescreenLeavesLinesOfTextAlone) {
  cv::Mat1b page(600, 500, 235);
  cv::RNG random(2);
  for (int y = 40; y < 570; y += 26) {
    std::string line(40, ' ');
    for (char& letter : line) letter = static_cast<char>(random.uniform('a', 'z'));
    cv::putText(page, line, {30, y}, cv::FONT_HERSHEY_COMPLEX, 0.55, 20);
  }
  EXPECT_GE(psnr(filter(page, "{type: deperiodic, partial: true}"), page), 50);
}

TEST_P(Deperiodicity, CleansRealScansAndKeepsTheirEdges) {
  FOURCORNER_NEEDS_DATA();
  const Result moon = process(read_image(data_path("periodic/moonlanding.png")), deperiodic);
  EXPECT_LT(roughness(moon.filtered(cv::Rect(300, 0, 330, 60))), 4) << "the sky";
  EXPECT_GT(roughness(moon.filtered(cv::Rect(300, 280, 150, 60))), 15) << "the rock";

  const cv::Mat print = read_image(data_path("periodic/colour_halftone.png"));
  const cv::Mat smooth = process(print, deperiodic).filtered;
  const cv::Rect skin(270, 10, 40, 50);
  EXPECT_LT(roughness(smooth(skin)), roughness(print(skin)) / 3);
  double darkest = 0;
  cv::minMaxLoc(grey(smooth)(cv::Rect(70, 150, 30, 1)), &darkest);
  EXPECT_LT(darkest, 60) << "a thin black line";
}

TEST_P(Deperiodicity, ReturnsFlatAndTinyImagesAsTheyAre) {
  for (const cv::Mat& image : {cv::Mat(cv::Mat1b(64, 80, 77)), noise({1, 1}), noise({300, 5}),
                               noise({24, 24}), noise({97, 131})}) {
    EXPECT_TRUE(same_pixels(process(image, deperiodic).filtered, image));
  }
}

TEST_P(Deperiodicity, BatchListsTonesInTheManifestAndDrawsTheSpectrum) {
  const ScratchFolder scratch;
  cv::Mat ramp = wave({256, 192}, 0.5 / 256, 0, 60) + wave({256, 192}, 0, 0.5 / 192, 40) + 128;
  write_image(scratch / "a.png", as_depth(ramp + wave(ramp.size(), 0.25, -0.125, 10), CV_8U) +
                                     noise(ramp.size()) / 64);
  ASSERT_EQ(run_fourcorner({"batch", scratch / "a.png", "-o", scratch / "out", "-c", "descreen",
                            "--set", "output.save=spectrum", "--backend", backend_name()})
                .status,
            0);
  const nlohmann::json tone = read_manifest(scratch / "out").at(0).at("tones").at(0);
  EXPECT_NEAR(tone.at("fy"), -0.125, 1e-4);
  EXPECT_NEAR(tone.at("amplitude"), 10, 0.2);

  const cv::Mat1b spectrum = read_image(scratch / "out/spectrum/a.png");
  ASSERT_EQ(spectrum.size(), ramp.size());
  const double floor = cv::mean(spectrum)[0];
  EXPECT_GT(spectrum(96 - 24, 128 + 64), floor + 120);
  EXPECT_EQ(spectrum(96 - 24, 128 + 64), spectrum(96 + 24, 128 - 64));
  EXPECT_NEAR(cv::mean(spectrum.row(96).colRange(0, 100))[0], floor, 8)
      << "a cross from the borders";
  EXPECT_NEAR(cv::mean(spectrum.col(128).rowRange(0, 70))[0], floor, 8)
      << "a cross from the borders";
}

}  // namespace
}  // namespace fourcorner::test
