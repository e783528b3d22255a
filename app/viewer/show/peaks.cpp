#include "viewer/show/peaks.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "for_app/frames.hpp"

namespace fourcorner::app::viewer {
namespace {

using algo::levels_per_decibel;

/// This is a share of the image's range. Rounding leaves weaker harmonics, which nobody can see.
constexpr float min_amplitude = 0.001F;
/// A peak must rise this far above the mean around it. Noise alone reaches about 14 decibels.
constexpr int min_prominence = 17 * levels_per_decibel;
constexpr std::size_t max_peaks = 64;
constexpr int surround = 8;

/// Straight edges make ridges, so a peak must stand out in each of four directions.
int prominence_at(const cv::Mat1b& levels, cv::Point bin) {
  constexpr int first_step = 3;
  int background = 0;
  for (const cv::Point direction : {cv::Point(1, 0), {0, 1}, {1, 1}, {1, -1}}) {
    int sum = 0;
    for (int step = first_step; step <= surround; ++step)
      sum += levels(bin + direction * step) + levels(bin - direction * step);
    background = std::max(background, sum / (2 * (surround - first_step + 1)));
  }
  return levels(bin) - background;
}

/// A strong peak saturates the picture, so its centre says more than its brightest bin.
cv::Point2d centre_of(const cv::Mat1b& levels, cv::Point bin) {
  cv::Point2d sum;
  double total = 0;
  for (int y = bin.y - 2; y <= bin.y + 2; ++y) {
    for (int x = bin.x - 2; x <= bin.x + 2; ++x) {
      const double power = std::pow(10, levels(y, x) / (10.0 * levels_per_decibel));
      sum += cv::Point2d(x, y) * power;
      total += power;
    }
  }
  return sum / total;
}

}  // namespace

std::vector<cv::Point2d> find_peaks(const cv::Mat1b& spectrum) {
  if (std::min(spectrum.cols, spectrum.rows) < 3 * surround) return {};
  // The right border is one bin wider, because the highest frequency is only on the left.
  cv::Mat1b levels;
  cv::copyMakeBorder(spectrum, levels, surround, surround, surround, surround + 1, cv::BORDER_WRAP);
  const cv::Point zero(spectrum.cols / 2 + surround, spectrum.rows / 2 + surround);
  const cv::Rect half(zero.x, surround, spectrum.cols / 2 + 1, spectrum.rows);
  cv::Mat1b highest;
  cv::Mat1b mean;
  cv::dilate(levels(half), highest, cv::Mat::ones(3, 3, CV_8U));
  cv::blur(levels(half), mean, {2 * surround + 1, 2 * surround + 1});
  std::vector<cv::Point> candidates;
  cv::findNonZero((levels(half) == highest) & (highest - mean >= min_prominence * 0.75),
                  candidates);

  const int min_level = algo::spectrum_level(
      10 * std::log10(algo::square(min_amplitude / 2) *
                      algo::spectrum_density_scale({spectrum.cols, spectrum.rows})));
  std::vector<std::pair<int, cv::Point>> ranked;
  for (const cv::Point candidate : candidates) {
    const cv::Point bin = candidate + half.tl();
    const int prominence = prominence_at(levels, bin);
    if (prominence >= min_prominence && levels(bin) >= min_level && cv::norm(bin - zero) > 6)
      ranked.emplace_back(prominence, bin);
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });

  std::vector<cv::Point2d> peaks;
  const double same_peak = 2.0 / std::min(spectrum.cols, spectrum.rows);
  for (const auto& [prominence, bin] : ranked) {
    const cv::Point2d cycles = centre_of(levels, centre_of(levels, bin)) - cv::Point2d(zero);
    const cv::Point2d peak(std::clamp(cycles.x / spectrum.cols, -0.5, 0.5),
                           std::clamp(cycles.y / spectrum.rows, -0.5, 0.5));
    if (!nearest_peak(peaks, peak, same_peak)) peaks.push_back(peak.x < 0 ? -peak : peak);
    if (peaks.size() == max_peaks) break;
  }
  return peaks;
}

std::optional<cv::Point2d> nearest_peak(const std::vector<cv::Point2d>& peaks,
                                        cv::Point2d frequency, double reach) {
  std::optional<cv::Point2d> nearest;
  for (const cv::Point2d peak : peaks) {
    for (const cv::Point2d each : {peak, -peak}) {
      if (cv::norm(each - frequency) > reach) continue;
      reach = cv::norm(each - frequency);
      nearest = each;
    }
  }
  return nearest;
}

}  // namespace fourcorner::app::viewer
