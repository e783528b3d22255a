#include "engine/zero_padding.hpp"

#include <algorithm>
#include <opencv2/core.hpp>
#include <span>

namespace fourcorner {
namespace {

/// Follows the rim of the zeros along evenly spaced lines.
class Rim {
 public:
  /// The lines are the rows of `lines`, in its first channel.
  void follow(const cv::Mat& lines) {
    cv::Mat1d samples;
    cv::Mat first;
    cv::extractChannel(lines, first, 0);
    first.convertTo(samples, CV_64F);
    follow_left(samples);
    cv::flip(samples, samples, 1);
    follow_left(samples);
  }

  bool is_padding() const {
    // Zeros among the data, beyond a few dead pixels, are its own black.
    return judged_ >= 4 && 2 * straight_ > judged_ && 3 * steps_ > 2 * met_ && 4 * noisy_ > met_ &&
           inner_zeros_ <= inner_samples_ / 50;
  }

 private:
  void follow_left(const cv::Mat1d& samples) {
    const auto is_data = [](double value) { return value != 0; };
    std::vector<std::ptrdiff_t> starts(samples.rows);
    for (int y = 0; y < samples.rows; ++y) {
      const std::span line(samples[y], samples.cols);
      const auto start = std::ranges::find_if(line, is_data);
      const auto end = std::find_if(line.rbegin(), line.rend(), is_data).base();
      if (end - start < 6) continue;
      inner_samples_ += end - start;
      inner_zeros_ += std::count(start, end, 0);
      starts[y] = start - line.begin();
      if (starts[y] == 0) continue;
      ++met_;
      // Interpolation darkens the first two. A ramp from zero would then be at half of the sixth.
      steps_ += std::abs(start[2]) > 0.6 * std::abs(start[5]) ? 1 : 0;
      noisy_ += start[2] != start[5] ? 1 : 0;
    }
    const int apart = std::max(samples.rows / 8, 1);
    for (int y = apart; y + apart < samples.rows; ++y) {
      if (std::min({starts[y - apart], starts[y], starts[y + apart]}) == 0) continue;
      ++judged_;
      straight_ += std::abs(starts[y - apart] - 2 * starts[y] + starts[y + apart]) <= 1 ? 1 : 0;
    }
  }

  std::int64_t inner_samples_ = 0;
  std::int64_t inner_zeros_ = 0;
  int met_ = 0;  ///< So many lines cross the rim. The next two count among those.
  int steps_ = 0;
  int noisy_ = 0;
  int judged_ = 0;
  int straight_ = 0;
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
  if (image.empty() || image.channels() > 4 || !has_zero_corner(image)) return false;
  constexpr int lines = 32;
  cv::Mat rows;
  cv::Mat columns;
  for (int y = 0; y < image.rows; y += std::max(image.rows / lines, 1))
    rows.push_back(image.row(y));
  for (int x = 0; x < image.cols; x += std::max(image.cols / lines, 1))
    columns.push_back(image.col(x).clone().reshape(0, 1));
  Rim rim;
  rim.follow(rows);
  rim.follow(columns);
  return rim.is_padding();
}

bool has_zero_padding(const Planes& volume) {
  const int planes = volume.size[0];
  const int rows = volume.size[1];
  // Whole planes of zeros show only in a section along Z.
  cv::Mat section;
  for (int plane = 0; plane < planes; ++plane)
    section.push_back(volume.read(plane, {rows / 2, rows / 2 + 1}));
  return has_zero_padding(section) ||
         std::ranges::any_of(std::array{0, planes / 2, planes - 1}, [&](int plane) {
           return has_zero_padding(volume.read(plane, {0, rows}));
         });
}

}  // namespace fourcorner
