#include "engine/sequence/calm_range.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <span>

#include "algo/fill_values.hpp"
#include "engine/named_image.hpp"

namespace fourcorner::sequence {
namespace {

double quartile_of(std::span<const float> sorted, int quartile) {
  return sorted[(sorted.size() - 1) * quartile / 4];
}

double span_of(const Levels& levels) {
  return levels.sorted.empty() ? 0 : levels.sorted.back() - levels.sorted.front();
}

/// A few spots on a plain background do not count, since brighter ones would be the subject too.
bool shows_a_scene(const Levels& levels) {
  if (span_of(levels) == 0) return false;
  const double bulk = quartile_of(levels.sorted, 3) - quartile_of(levels.sorted, 1);
  return bulk > std::max(span_of(levels) / 10, 4 * levels.noise);
}

/// Whether a frame that mostly lies within the scene's range fills it in another way.
bool contradicts(const Levels& frame, const Levels& scene) {
  const std::span within(std::ranges::lower_bound(frame.sorted, scene.sorted.front()),
                         std::ranges::upper_bound(frame.sorted, scene.sorted.back()));
  if (2 * within.size() <= frame.sorted.size()) return false;
  return std::ranges::any_of(std::array{1, 2, 3}, [&](int each) {
    return std::abs(quartile_of(within, each) - quartile_of(scene.sorted, each)) >
           span_of(scene) / 8;
  });
}

}  // namespace

Levels levels_of(const cv::Mat& image, double no_data) {
  const cv::Mat1f grey = grey_of(image);
  cv::Mat1f median;
  cv::medianBlur(grey, median, 3);
  const auto is_data = [&](float value) {
    return std::isfinite(value) && value != no_data && !algo::is_fill_value(value);
  };
  Levels levels;
  const int step = std::max(std::min(grey.rows, grey.cols) / 200, 1);
  for (int y = 0; y < grey.rows; y += step) {
    for (int x = 0; x < grey.cols; x += step) {
      if (!is_data(grey(y, x)) || !is_data(median(y, x))) continue;
      levels.sorted.push_back(median(y, x));
      levels.noise += std::abs(grey(y, x) - median(y, x));
    }
  }
  std::ranges::sort(levels.sorted);
  levels.noise /= std::max(static_cast<double>(levels.sorted.size()), 1.0);
  return levels;
}

ValueRange calm_range(const std::vector<Levels>& frames) {
  const Levels* scene = nullptr;
  for (const Levels& each : frames) {
    if (shows_a_scene(each) && (scene == nullptr || span_of(each) < span_of(*scene))) scene = &each;
  }
  if (scene == nullptr ||
      std::ranges::any_of(frames, [&](const Levels& each) { return contradicts(each, *scene); }))
    return {};
  return {scene->sorted.front(), scene->sorted.back()};
}

}  // namespace fourcorner::sequence
