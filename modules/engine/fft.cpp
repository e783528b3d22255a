#include "fourcorner/fft.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "engine/backends.hpp"

namespace fourcorner {
namespace {

double points_of(const FftOptions& options) {
  double points = 1;
  for (const int length : options.shape) points *= length;
  return points;
}

FftOptions checked(const FftOptions& options) {
  const std::vector<int>& shape = options.shape;
  if (shape.empty() || shape.size() > 3) throw Error("an FFT has one to three dimensions");
  if (options.batch < 1 || *std::min_element(shape.begin(), shape.end()) < 1) {
    throw Error("an FFT's lengths and batch must be at least 1");
  }
  if (points_of(options) * options.batch > 0x1p30)
    throw Error("an FFT can have 2^30 points in all");
  return options;
}

cv::Mat side_of(const FftOptions& options, bool is_real, void* memory) {
  std::vector<int> sizes = options.shape;
  if (has_real_side(options.kind) && !is_real) sizes.back() = sizes.back() / 2 + 1;
  if (options.batch > 1 || sizes.size() == 1) sizes.insert(sizes.begin(), options.batch);
  const int depth = options.precision == Precision::float64 ? CV_64F : CV_32F;
  return {sizes, CV_MAKETYPE(depth, is_real ? 1 : 2), memory};
}

std::string describe(const cv::Mat& array) {
  return fmt::format("{} {}", fmt::join(array.size.p, array.size.p + array.dims, "x"),
                     cv::typeToString(array.type()));
}

void require_layout(const cv::Mat& given, const cv::Mat& expected) {
  if (given.size == expected.size && given.type() == expected.type()) return;
  throw Error(fmt::format("this FFT takes {}, not {}", describe(expected), describe(given)));
}

/// Returns the real array that shares the memory of a complex one.
cv::Mat real_view(const cv::Mat& complex, const cv::Mat& real_side) {
  return {real_side.dims, real_side.size.p, real_side.type(), complex.data, complex.step.p};
}

}  // namespace

struct FftPlan::State {
  explicit State(const FftOptions& options)
      : backend(choose_fft_backend(checked(options))),
        input(side_of(options, options.kind == FftKind::real_to_complex, backend->input())),
        output(side_of(options, options.kind == FftKind::complex_to_real, backend->output())) {
    if (options.scaling == FftScaling::by_length) scale = 1 / points_of(options);
    if (options.scaling == FftScaling::unitary) scale = 1 / std::sqrt(points_of(options));
  }

  std::unique_ptr<FftBackend> backend;
  cv::Mat input;
  cv::Mat output;
  double scale = 1;
};

FftPlan::FftPlan(const FftOptions& options) : state_(std::make_unique<State>(options)) {}
FftPlan::~FftPlan() = default;
FftPlan::FftPlan(FftPlan&& other) noexcept = default;
FftPlan& FftPlan::operator=(FftPlan&& other) noexcept = default;

void FftPlan::execute(const cv::Mat& input, cv::Mat& output) {
  require_layout(input, state_->input);
  input.copyTo(state_->input);
  state_->backend->run();
  state_->output.convertTo(output, -1, state_->scale);
}

void FftPlan::execute_in_place(cv::Mat& data) {
  const bool real_in = state_->input.channels() == 1;
  const bool real_out = state_->output.channels() == 1;
  require_layout(data, real_in ? state_->output : state_->input);
  cv::Mat output = real_out ? real_view(data, state_->output) : data;
  execute(real_in ? real_view(data, state_->input) : data, output);
}

}  // namespace fourcorner
