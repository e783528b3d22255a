#include <gmock/gmock.h>

#include "algo/border.hpp"
#include "filter/linear_plan.hpp"
#include "support/backends.hpp"
#include "support/images.hpp"
#include "support/reference_filter.hpp"

namespace fourcorner::test {
namespace {

FOURCORNER_ON_BOTH_BACKENDS(BorderPromise);

algo::Padding padding_of(const std::string& filters, cv::Size size, const std::string& border) {
  const Options options = parse_options("filters: [" + filters + "]\nborder: " + border);
  return filter::plan_linear(options.filters, {size.width, size.height}, options.border).padding;
}

/// Opposite edges differ as much as they can, which shows any wrapping round.
cv::Mat hostile_image(cv::Size size) {
  cv::Mat image = noise(size) > 127;
  image(cv::Rect(0, 0, size.width / 3, size.height / 3)) = 255;
  image(cv::Rect(size.width / 2, 0, size.width - size.width / 2, size.height)) = 0;
  image.rowRange(size.height * 3 / 4, size.height) = 0;
  return image;
}

TEST_P(BorderPromise, HoldsUpToTheVeryEdge) {
  for (const cv::Size size : {cv::Size(381, 250), cv::Size(5, 3)}) {
    const cv::Mat image = hostile_image(size);
    for (const FilterCase& each : filter_cases()) {
      for (const std::string& border : all_borders) {
        if (!each.smooth && border != "wrap") continue;
        EXPECT_LT(max_difference(filter(image, each.yaml, "border: " + border),
                                 reference_filter(image, each, border)),
                  0.5)
            << each.yaml << " " << border << " " << size;
      }
    }
  }
}

TEST_P(BorderPromise, IsRefusedRatherThanBroken) {
  const std::string far = "{type: highpass, cutoff: 0.00001}";
  const cv::Mat image = scene({64, 48});
  EXPECT_THAT([&] { filter(image, far, "border: zero"); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("border: reflect")));
  EXPECT_LT(max_difference(filter(image, far), image), 0.01);
}

/// The error at a corner is linear in the image, so the worst image follows from its weights.
double worst_corner_error(const cv::Mat1d& kernel, const algo::Padding& padding, int opencv_mode) {
  const auto [width, height] = padding.image;
  cv::Mat1d weights(height, width, 0.0);
  for (int dy = -kernel.rows / 2; dy < kernel.rows / 2; ++dy) {
    const int true_y = cv::borderInterpolate(dy, height, opencv_mode);
    const int used_y = padding.source_y(algo::modulo(dy, padding.padded.height));
    for (int dx = -kernel.cols / 2; dx < kernel.cols / 2; ++dx) {
      const double weight = kernel(algo::modulo(dy, kernel.rows), algo::modulo(dx, kernel.cols));
      const int true_x = cv::borderInterpolate(dx, width, opencv_mode);
      const int used_x = padding.source_x(algo::modulo(dx, padding.padded.width));
      if (true_x >= 0 && true_y >= 0) weights(true_y, true_x) += weight;
      if (used_x >= 0 && used_y >= 0) weights(used_y, used_x) -= weight;
    }
  }
  return 255 * (cv::norm(weights, cv::NORM_L1) + std::abs(cv::sum(weights)[0])) / 2;
}

TEST(PaddedSize, KeepsThePromiseForTheWorstPossibleImage) {
  for (const FilterCase& each : filter_cases()) {
    if (!each.smooth) continue;
    const cv::Mat kernel = reference_kernel(each.gain, 1024);
    for (const char* border : {"reflect", "replicate", "zero"}) {
      for (const cv::Size size : {cv::Size(1920, 1080), cv::Size(430, 436), cv::Size(30, 20)}) {
        EXPECT_LT(
            worst_corner_error(kernel, padding_of(each.yaml, size, border), opencv_border(border)),
            0.5)
            << each.yaml << " " << border << " " << size;
      }
    }
  }
}

TEST(PaddedSize, IsFastAndTheSameEverywhere) {
  EXPECT_EQ(padding_of("lowpass", {1920, 1080}, "reflect").padded, (algo::Extent{2048, 1152}));
  EXPECT_EQ(padding_of("lowpass", {3840, 2160}, "reflect").padded, (algo::Extent{4096, 2304}));
  EXPECT_EQ(padding_of("lowpass", {641, 481}, "wrap").padded, (algo::Extent{641, 481}));
  EXPECT_EQ(padding_of("{type: blur, sigma: 500}", {300, 200}, "reflect").padded,
            (algo::Extent{600, 400}));
}

TEST(ExtendedIndex, EqualsOpenCvsBorders) {
  for (const std::string& name : all_borders) {
    const Border border = parse_options("border: " + name).border;
    for (const int length : {1, 2, 7}) {
      for (int position = -40; position <= 40; ++position) {
        ASSERT_EQ(algo::extended_index(position, length, border),
                  cv::borderInterpolate(position, length, opencv_border(name)));
      }
    }
  }
}

}  // namespace
}  // namespace fourcorner::test
