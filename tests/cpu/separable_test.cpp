// The CPU back end applies short, separable, symmetric kernels without a transform.

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <opencv2/imgproc.hpp>

#include "cpu/filter/separable_kernel.hpp"
#include "support/backends.hpp"
#include "support/images.hpp"
#include "support/reference_filter.hpp"

namespace fourcorner::test {
namespace {

FOURCORNER_ON_BOTH_BACKENDS(ShortKernel);

cv::Mat gaussian_blur(const cv::Mat& image, double sigma, const std::string& border) {
  constexpr int margin = 40;
  cv::Mat wide;
  cv::copyMakeBorder(as_depth(image, CV_64F), wide, margin, margin, margin, margin,
                     opencv_border(border));
  cv::GaussianBlur(wide, wide, {2 * margin + 1, 2 * margin + 1}, sigma);
  return wide(cv::Rect({margin, margin}, image.size()));
}

std::optional<cpu::SeparableKernel> kernel_of(const Gain& real, const Gain& imaginary = nullptr) {
  constexpr algo::Extent padded{128, 96};
  constexpr algo::Extent half{65, 96};
  std::vector<algo::Complex<float>> table;
  for (int y = 0; y < half.height; ++y) {
    for (int x = 0; x < half.width; ++x) {
      const double fx = x / 128.0;
      const double fy = std::remainder(y / 96.0, 1);
      table.push_back({static_cast<float>(real(fx, fy)),
                       imaginary ? static_cast<float>(imaginary(fx, fy)) : 0});
    }
  }
  return cpu::find_separable_kernel<float>({table.data(), half}, padded);
}

double cosine(double frequency) { return std::cos(2 * CV_PI * frequency); }

TEST(SeparableKernel, IsFoundFromItsGain) {
  const auto kernel =
      kernel_of([](double fx, double fy) { return (1 + cosine(fx)) * (3 + cosine(2 * fy)); });
  const auto taps_are = [](const std::vector<double>& taps) {
    return testing::Pointwise(testing::DoubleNear(1e-6), taps);
  };
  using testing::Field;
  EXPECT_THAT(kernel, testing::Optional(testing::AllOf(
                          Field(&cpu::SeparableKernel::along_x, taps_are({0.5, 0.25})),
                          Field(&cpu::SeparableKernel::along_y, taps_are({6, 0, 1})))));
}

TEST(SeparableKernel, IsNotFoundInAnyOtherGain) {
  const auto one = [](double, double) { return 1.0; };
  EXPECT_FALSE(kernel_of([](double fx, double) { return cosine(40 * fx); })) << "long";
  EXPECT_FALSE(kernel_of([](double fx, double fy) { return cosine(fx) + cosine(fy); })) << "a sum";
  EXPECT_FALSE(kernel_of([](double fx, double) { return 1 - cosine(fx); })) << "no mean";
  EXPECT_FALSE(kernel_of(one, [](double, double fy) { return 1e-5 * fy; })) << "lopsided";
  EXPECT_FALSE(kernel_of([](double fx, double fy) {
    return fx == 0.25 && fy == -0.25 ? 0.99999 : 1;
  })) << "one bin off the axes";
}

TEST_P(ShortKernel, EqualsOpenCvsGaussianBlurAtEveryBorder) {
  for (const std::string& border : all_borders) {
    for (const cv::Size size : {cv::Size(333, 91), cv::Size(64, 1), cv::Size(1, 40), {7, 5}}) {
      for (const int type : {CV_8UC1, CV_8UC3, CV_32FC1}) {
        const cv::Mat image = noise(size, type);
        // The margin may stop where the rest of the kernel is worth half a level.
        const double tolerance = border == "wrap" || size.width == 333 ? 1e-3 : 0.5;
        EXPECT_LT(max_difference(filter(image, "{type: blur, sigma: 2}", "border: " + border),
                                 gaussian_blur(image, 2, border)),
                  tolerance)
            << border << size << type;
      }
    }
  }
}

TEST_P(ShortKernel, KeepsAFlatFrameFlat) {
  for (const cv::Mat& flat : {cv::Mat(90, 130, CV_8UC3, cv::Scalar(255, 1, 128)),
                              cv::Mat(90, 130, CV_16UC3, cv::Scalar(65535, 1, 65534))}) {
    EXPECT_TRUE(same_pixels(process(flat, "filters: {type: blur, sigma: 3}").filtered, flat));
  }
}

TEST(ShortKernelOnTheCpu, EveryInstructionSetEqualsOpenCvInBothPrecisions) {
  const cv::Mat image = noise({131, 70}, CV_64F);
  const cv::Mat expected = gaussian_blur(image, 2.8, "wrap");
  const auto error = [&](const std::string& precision) {
    Processor processor(
        parse_options("{backend: cpu, border: wrap, filters: {type: blur, sigma: 2.8}}",
                      {"precision=" + precision}));
    return max_difference(processor.process(image).filtered, expected);
  };
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_LT(error("single"), 2e-4) << hwy::TargetName(target);
    EXPECT_LT(error("double"), 1e-12) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace fourcorner::test
