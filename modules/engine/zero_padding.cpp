#include "engine/zero_padding.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

namespace fourcorner {
namespace {

/// What lies just inside the rim of the zeros, past any samples that interpolation has darkened.
class Rim {
 public:
  void follow(const cv::Mat& samples) {
    cv::Mat1d line;
    samples.convertTo(line, CV_64F);
    std::vector<double> values(line.begin(), line.end());
    const auto is_data = [](double value) { return value != 0; };
    const auto start = std::ranges::find_if(values, is_data);
    const auto end = std::max(start, std::find_if(values.rbegin(), values.rend(), is_data).base());
    inner_samples_ += end - start;
    inner_zeros_ += std::count(start, end, 0);
    for (int direction = 0; direction < 2; ++direction, std::ranges::reverse(values)) {
      const auto first = std::ranges::find_if(values, is_data);
      if (first == values.begin() || values.end() - first < 4) continue;
      if (!std::isfinite(first[2] - first[3])) continue;
      levels_.push_back(first[2]);
      steps_.push_back(std::abs(first[3] - first[2]));
    }
  }

  /// A ramp that starts at zero is 3 steps high there, and noise that is cut off at zero about 1.
  bool is_cliff() {
    constexpr double least_steps = 6;
    // Zeros among the data, beyond a few dead pixels, are its own black.
    if (levels_.size() < 8 || inner_zeros_ > inner_samples_ / 100) return false;
    std::ranges::sort(levels_);
    std::ranges::sort(steps_);
    const double step = steps_[steps_.size() / 2];
    return step > 0 && levels_[levels_.size() / 4] > least_steps * step;
  }

 private:
  std::int64_t inner_samples_ = 0;
  std::int64_t inner_zeros_ = 0;
  std::vector<double> levels_;
  std::vector<double> steps_;
};

bool has_zero_corner(const cv::Mat& image) {
  const auto is_zero = [&](int x, int y) {
    return std::all_of(image.ptr(y, x), image.ptr(y, x) + image.elemSize(),
                       [](std::uint8_t byte) { return byte == 0; });
  };
  return is_zero(0, 0) || is_zero(image.cols - 1, 0) || is_zero(0, image.rows - 1) ||
         is_zero(image.cols - 1, image.rows - 1);
}

}  // namespace

bool has_zero_padding(const cv::Mat& image) {
  if (image.empty() || image.channels() > 1 || image.depth() == CV_8U || !has_zero_corner(image))
    return false;
  constexpr int lines = 32;
  Rim rim;
  for (int y = 0; y < image.rows; y += std::max(image.rows / lines, 1)) rim.follow(image.row(y));
  for (int x = 0; x < image.cols; x += std::max(image.cols / lines, 1)) rim.follow(image.col(x));
  return rim.is_cliff();
}

bool has_zero_padding(const Planes& volume) {
  const int planes = volume.size[0];
  // A skew may leave no padding in the middle plane, but shows in the first and the last.
  return std::ranges::any_of(std::array{0, planes / 2, planes - 1}, [&](int plane) {
    return has_zero_padding(volume.read(plane, {0, volume.size[1]}));
  });
}

}  // namespace fourcorner
