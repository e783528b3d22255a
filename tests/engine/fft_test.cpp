#include "fourcorner/fft.hpp"

#include <gmock/gmock.h>

#include <complex>
#include <numeric>

#include "support/backends.hpp"
#include "support/images.hpp"

namespace fourcorner::test {
namespace {

FOURCORNER_ON_BOTH_BACKENDS(Fft);

using Values = std::vector<std::complex<double>>;

/// The definition, along one axis at a time.
Values direct_dft(Values values, const std::vector<int>& shape, double sign) {
  std::size_t stride = 1;
  for (auto length = shape.rbegin(); length != shape.rend(); stride *= *length++) {
    Values result(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t k = i / stride % *length;
      for (int n = 0; n < *length; ++n) {
        result[i] += values[i + (n - k) * stride] *
                     std::polar(1.0, sign * 2 * CV_PI * (k * n % *length) / *length);
      }
    }
    values = result;
  }
  return values;
}

struct Case {
  FftOptions options;

  int depth() const { return options.precision == Precision::float64 ? CV_64F : CV_32F; }
  double tolerance() const { return depth() == CV_64F ? 1e-12 : 1e-5; }
  int points() const {
    return std::accumulate(options.shape.begin(), options.shape.end(), 1, std::multiplies());
  }

  Values random(bool complex) const {
    Values values(points() * options.batch);
    cv::RNG generator(1);
    for (auto& value : values)
      value = {generator.uniform(-1.F, 1.F), complex ? generator.uniform(-1.F, 1.F) : 0.F};
    return values;
  }

  /// Keeps the real parts if `channels` is 1, and the first half of each row if `half`.
  cv::Mat array(const Values& values, int channels, bool half = false) const {
    std::vector<int> sizes = options.shape;
    cv::Mat rows = cv::Mat(values).reshape(2, static_cast<int>(values.size()) / sizes.back());
    if (half) sizes.back() = sizes.back() / 2 + 1;
    rows = rows.colRange(0, sizes.back()).clone();
    if (channels == 1) cv::extractChannel(rows.clone(), rows, 0);
    if (options.batch > 1 || sizes.size() == 1) sizes.insert(sizes.begin(), options.batch);
    return as_depth(rows, depth()).reshape(channels, sizes);
  }

  FftPlan plan(FftKind kind, FftScaling scaling = FftScaling::none) const {
    FftOptions chosen = options;
    chosen.kind = kind;
    chosen.scaling = scaling;
    return FftPlan(chosen);
  }

  cv::Mat run(FftKind kind, const cv::Mat& input, FftScaling scaling = FftScaling::none) const {
    const cv::Mat before = input.clone();
    cv::Mat output;
    plan(kind, scaling).execute(input, output);
    EXPECT_EQ(cv::norm(input, before), 0);
    return output;
  }

  void expect_close(const cv::Mat& actual, const cv::Mat& expected) const {
    EXPECT_LE(cv::norm(actual, expected), tolerance() * cv::norm(expected))
        << testing::PrintToString(options.shape) << " x " << options.batch << ", depth " << depth();
  }
};

std::vector<Case> all_cases(BackendChoice backend) {
  std::vector<Case> cases;
  for (const std::vector<int>& shape :
       {std::vector{1}, {16}, {428}, {101}, {12, 10}, {7, 9}, {5, 1}, {4, 6, 8}, {5, 3, 7}}) {
    for (const int batch : {1, 3}) {
      for (const Precision precision : {Precision::float32, Precision::float64}) {
        cases.push_back(
            {{.shape = shape, .batch = batch, .precision = precision, .backend = backend}});
      }
    }
  }
  return cases;
}

TEST_P(Fft, AgreesWithADirectDftOverAllRanksAndTypes) {
  for (const Case& each : all_cases(GetParam())) {
    const Values complex = each.random(true);
    each.expect_close(each.run(FftKind::forward, each.array(complex, 2)),
                      each.array(direct_dft(complex, each.options.shape, -1), 2));
    each.expect_close(each.run(FftKind::inverse, each.array(complex, 2)),
                      each.array(direct_dft(complex, each.options.shape, 1), 2));
    const cv::Mat real = each.array(each.random(false), 1);
    const cv::Mat half =
        each.array(direct_dft(each.random(false), each.options.shape, -1), 2, true);
    each.expect_close(each.run(FftKind::real_to_complex, real), half);
    each.expect_close(each.run(FftKind::complex_to_real, half, FftScaling::by_length), real);
  }
}

TEST_P(Fft, AnUnscaledPairMultipliesByTheLengthAndAUnitaryOneDoesNot) {
  for (const Case& each : all_cases(GetParam())) {
    const cv::Mat input = each.array(each.random(true), 2);
    cv::Mat data = input.clone();
    const void* memory = data.data;
    each.plan(FftKind::forward).execute_in_place(data);
    each.plan(FftKind::inverse).execute(data, data);
    EXPECT_EQ(data.data, memory);
    each.expect_close(data, input * each.points());
    EXPECT_NEAR(cv::norm(each.run(FftKind::forward, input, FftScaling::unitary)) / cv::norm(input),
                1, each.tolerance());
  }
}

TEST_P(Fft, RealTransformsWorkInPlaceOnPaddedRows) {
  const Case each{{.shape = {6, 9}, .backend = GetParam()}};
  const cv::Mat real = each.array(each.random(false), 1);
  cv::Mat data(6, 5, CV_32FC2);
  const cv::Mat rows = data.reshape(1).colRange(0, 9);
  real.copyTo(rows);
  each.plan(FftKind::real_to_complex).execute_in_place(data);
  each.expect_close(data, each.run(FftKind::real_to_complex, real));
  each.plan(FftKind::complex_to_real, FftScaling::by_length).execute_in_place(data);
  each.expect_close(rows, real);
}

TEST_P(Fft, ConvolvesRealAndComplexArrays) {
  for (const auto& [image_channels, kernel_channels] : {std::pair(1, 1), {2, 2}, {1, 2}}) {
    const cv::Mat image = noise({13, 9}, CV_64FC(image_channels));
    const cv::Mat kernel = noise({4, 5}, CV_64FC(kernel_channels), 2);
    const auto at = [](const cv::Mat& array, int i) {
      const double* value = array.ptr<double>() + i * array.channels();
      return std::complex(value[0], array.channels() == 2 ? value[1] : 0);
    };
    cv::Mat_<std::complex<double>> sums(13, 16, 0.0);
    for (int i = 0; i < 13 * 9; ++i) {
      for (int k = 0; k < 4 * 5; ++k)
        sums(i / 13 + k / 4, i % 13 + k % 4) += at(image, i) * at(kernel, k);
    }
    cv::Mat full = sums;
    if (kernel_channels == 1) cv::extractChannel(sums, full, 0);
    EXPECT_LT(max_difference(convolve(image, kernel, ConvolutionPart::full, GetParam()), full),
              1e-8);
    EXPECT_LT(max_difference(convolve(image, kernel, ConvolutionPart::same, GetParam()),
                             full(cv::Rect(2, 2, 13, 9))),
              1e-8);
    EXPECT_LT(max_difference(convolve(as_depth(image, CV_32F), as_depth(kernel, CV_32F),
                                      ConvolutionPart::valid, GetParam()),
                             full(cv::Rect(3, 4, 10, 5))),
              1);
  }
}

TEST_P(Fft, RefusesWhatItCannotTake) {
  for (const std::vector<int>& shape : {std::vector<int>{}, {2, 2, 2, 2}, {0}, {65536, 65536}}) {
    EXPECT_THROW(FftPlan({.shape = shape, .backend = GetParam()}), Error);
  }
  FftPlan plan({.shape = {4, 6}, .backend = GetParam()});
  cv::Mat wrong(6, 4, CV_32FC2);
  EXPECT_THAT([&] { plan.execute(wrong, wrong); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("takes 4x6 CV_32FC2, not 6x4")));
  EXPECT_THROW(convolve(noise({4, 4}), noise({2, 2})), Error);
  EXPECT_THROW(convolve(noise({4, 4}, CV_32F), noise({5, 2}, CV_32F), ConvolutionPart::valid),
               Error);
}

}  // namespace
}  // namespace fourcorner::test
