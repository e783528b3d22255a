#pragma once

#include "algo/orb.hpp"

namespace fourcorner::algo {

inline constexpr int max_levels = 16;
inline constexpr int default_orb_points = 2000;

struct PyramidLevel {
  Extent size;
  float scale;  ///< Frame pixels to one of its own.
  int quota;    ///< The most points that it may keep.
};

/// cv::ORB's sizes and quotas, without the levels that are too small to hold a patch.
struct Pyramid {
  int count = 0;
  int max_points = 0;
  PyramidLevel levels[max_levels]{};

  Pyramid() = default;
  Pyramid(Extent frame, const FeatureOptions& features)
      : max_points(features.max_count > 0 ? features.max_count : default_orb_points) {
    const double step = static_cast<float>(features.scale);
    const auto shrink = static_cast<float>(1 / step);
    float share = static_cast<float>(max_points) * (1 - shrink) /
                  (1 - static_cast<float>(std::pow(double{shrink}, features.levels)));
    for (int left = max_points; count < features.levels; ++count, share *= shrink) {
      const auto scale = static_cast<float>(std::pow(step, count));
      const auto scaled = [&](int length) {
        return static_cast<int>(std::lrint(static_cast<float>(length) * (1 / scale)));
      };
      const Extent size{scaled(frame.width), scaled(frame.height)};
      if (lesser(size.width, size.height) <= 2 * orb_margin) break;
      const int quota =
          count + 1 == features.levels ? left : lesser(static_cast<int>(std::lrint(share)), left);
      levels[count] = {size, scale, quota};
      left -= quota;
    }
  }
};

}  // namespace fourcorner::algo
