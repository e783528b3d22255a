#include <gmock/gmock.h>

#include "filter/taps.hpp"
#include "support/backends.hpp"
#include "support/images.hpp"
#include "support/program.hpp"
#include "support/reference_filter.hpp"

namespace fourcorner::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

FOURCORNER_ON_BOTH_BACKENDS(Convolution);

cv::Mat direct_sum(const cv::Mat1d& image, const cv::Mat1d& kernel, int border) {
  cv::Mat1d result(image.size(), 0.0);
  result.forEach([&](double& sum, const int* at) {
    for (int v = 0; v < kernel.rows; ++v) {
      for (int u = 0; u < kernel.cols; ++u) {
        const int y = cv::borderInterpolate(at[0] - v + kernel.rows / 2, image.rows, border);
        const int x = cv::borderInterpolate(at[1] - u + kernel.cols / 2, image.cols, border);
        if (x >= 0 && y >= 0) sum += kernel(v, u) * image(y, x);
      }
    }
  });
  return result;
}

TEST_P(Convolution, MatchesADirectSumInBothPrecisions) {
  const cv::Mat image = noise({37, 22}, CV_64F);
  for (const cv::Size size : {cv::Size(1, 1), {3, 5}, {4, 2}, {8, 1}, {50, 31}, {91, 6}}) {
    const cv::Mat1d weights = (noise(size, CV_64F, 9) - 100) / (50 * size.area());
    Kernel kernel;
    for (int y = 0; y < size.height; ++y) kernel.rows.push_back(weights.row(y));
    for (const std::string& border : all_borders) {
      const cv::Mat expected = direct_sum(image, weights, opencv_border(border));
      Options settings = options("border: " + border);
      settings.filters = {Convolve{kernel}};
      EXPECT_LT(max_difference(process(image, settings).filtered, expected), 1e-3)
          << size << border;
      settings.precision = Precision::float64;
      EXPECT_LT(max_difference(process(image, settings).filtered, expected), 1e-11)
          << size << border;
    }
  }
}

TEST_P(Convolution, SharesOneTransformWithItsNeighbours) {
  const cv::Mat image = scene({90, 70});
  const std::string shift = "{type: convolve, kernel: [[0, 0, 2]]}";
  EXPECT_LT(max_difference(
                filter(image, "highpass, " + shift + ", blur", "border: wrap"),
                filter(filter(image, "highpass, blur", "border: wrap"), shift, "border: wrap")),
            1e-3);
}

TEST_P(Convolution, APsfFileIsNormalisedAndFoundBesideTheSettings) {
  const ScratchFolder scratch;
  const cv::Mat1b psf({2, 3}, {10, 0, 30, 0, 40, 20});
  write_image(scratch / "job/psf \"a\": #1.png", psf);
  write_text(scratch / "job/a.yaml",
             "filters: [{type: convolve, kernel: {file: 'psf \"a\": #1.png'}}]");
  const Options settings = load_options(scratch / "job/a.yaml");
  EXPECT_EQ(parse_options(to_yaml(settings)), settings);
  const cv::Mat image = noise({20, 15}, CV_64F);
  EXPECT_LT(max_difference(process(image, settings).filtered,
                           direct_sum(image, as_depth(psf, CV_64F) / 100, cv::BORDER_REFLECT)),
            1e-3);
}

TEST_P(Convolution, ImagejBandpassMatchesImagej) {
  FOURCORNER_NEEDS_DATA();
  const cv::Mat input = read_image(data_path("expected/input.png"));
  const cv::Mat ours = filter(input, "{type: imagej_bandpass, large: 40, small: 3}");
  const cv::Mat theirs = read_image(data_path("expected/imagej_bandpass_40_3.tif"));
  EXPECT_LT(max_difference(ours - cv::mean(ours), theirs - cv::mean(theirs)), 0.5);
  EXPECT_NEAR(cv::mean(ours)[0], cv::mean(input)[0], 0.05);
}

TEST_P(Convolution, EachPrecisionHasItsDocumentedError) {
  const cv::Mat image = noise({1920, 1080}, CV_64F);
  const cv::Mat exact = shifted_right(image, "reflect");
  const double in_single = max_difference(filter(image, shift_right), exact);
  const double in_double = max_difference(filter(image, shift_right, "precision: double"), exact);
  EXPECT_LT(in_single, 5e-4);
  EXPECT_LT(in_double, 1e-12);
  RecordProperty("single", testing::PrintToString(in_single));
  RecordProperty("double", testing::PrintToString(in_double));
}

TEST(PsfShapes, HaveTheirStatedGeometry) {
  const filter::Taps line = filter::taps_of(Psf{MotionPsf{5, 0}});
  EXPECT_THAT(line.values, testing::Pointwise(testing::DoubleNear(1e-12), std::vector(5, 0.2)));
  EXPECT_EQ(filter::taps_of(Psf{MotionPsf{5, 90}}).size, (algo::Extent{1, 5}));
  const filter::Taps diagonal = filter::taps_of(Psf{MotionPsf{9, 45}});
  EXPECT_GT(diagonal.values[diagonal.size.width + 1], 0)
      << "45 degrees runs from top left to bottom right";
  const filter::Taps disk = filter::taps_of(Psf{DiskPsf{9.5}});
  EXPECT_EQ(disk.size, (algo::Extent{19, 19}));
  EXPECT_NEAR(1 / disk.values[disk.values.size() / 2], CV_PI * 9.5 * 9.5, 0.05);
  const filter::Taps bell = filter::taps_of(Psf{GaussianPsf{2}});
  EXPECT_NEAR(1 / bell.values[bell.values.size() / 2], 8 * CV_PI, 1e-3);
}

TEST(BadKernels, AreRefusedBeforeAnythingIsWritten) {
  const ScratchFolder scratch;
  write_image(scratch / "black.png", cv::Mat1b::zeros(5, 5));
  write_image(scratch / "nan.tif", cv::Mat1f(5, 5, NAN));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"wiener, psf: {file: " + scratch / "absent.png}", "absent.png: No such file"},
      {"wiener, psf: {file: " + scratch / "black.png}", "black.png: the PSF is all zero"},
      {"convolve, kernel: {file: " + scratch / "nan.tif}", "nan.tif: the PSF holds NaN"},
      {"convolve, kernel: [[0, 0], [0, 0]]", "filters.0.kernel: is empty or all zero"},
      {"convolve, kernel: []", "is empty or all zero"},
      {"convolve, kernel: [[1, 2], [3]]", "rows differ in length"},
      {"richardson_lucy, psf: [1, -1]", "must sum to more than zero"},
      {"wiener, psf: {shape: disc}", "did you mean 'disk'?"},
      {"wiener, psf: {shape: disk, sigma: 2}", "filters.0.psf.sigma: unknown key"}};
  for (const auto& [filter, words] : cases) {
    const Ending ending = run_fourcorner(
        {"batch", "demo", "-o", scratch / "out", "--set", "filters=[{type: " + filter + "}]"});
    EXPECT_EQ(ending.status, 2);
    EXPECT_THAT(ending.err, HasSubstr(words));
    EXPECT_FALSE(fs::exists(scratch / "out"));
  }
  EXPECT_THAT([] { validate({.filters = {Convolve{Kernel{{{NAN}}}}}}); },
              ThrowsMessage<SettingsError>(HasSubstr("kernel")));
}

}  // namespace
}  // namespace fourcorner::test
