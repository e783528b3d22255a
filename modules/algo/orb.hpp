#pragma once

// ORB's arithmetic, as cv::ORB defines it. Both back ends must round alike, so code that includes
// this is compiled without fused multiply-adds, and no function comes from a maths library.

#include "algo/fast.hpp"

namespace fourcorner::algo {

inline constexpr int orb_patch_size = 31;
inline constexpr int orb_margin = 31;
inline constexpr int descriptor_bits = 256;

struct alignas(16) Descriptor {
  std::uint32_t words[descriptor_bits / 32];
};

struct OrbPoint {
  Corner corner;  ///< Its position is in the pixels of its level.
  float response;
  float angle;
  int level;
};

FOURCORNER_HD bool is_within_margin(float x, float y, Extent level) {
  return x >= orb_margin && y >= orb_margin && x < static_cast<float>(level.width - orb_margin) &&
         y < static_cast<float>(level.height - orb_margin);
}

struct alignas(4) TestPair {
  std::int8_t x0, y0, x1, y1;
};

/// Returns Harris' measure over 7x7 Sobel gradients.
FOURCORNER_HD float harris_response(const std::uint8_t* centre, std::ptrdiff_t stride) {
  int xx = 0;
  int yy = 0;
  int xy = 0;
  for (int y = -3; y <= 3; ++y) {
    const std::uint8_t* const row = centre + y * stride;
    const std::uint8_t* const above = row - stride;
    const std::uint8_t* const below = row + stride;
    for (int x = -3; x <= 3; ++x) {
      const int dx =
          2 * (row[x + 1] - row[x - 1]) + above[x + 1] - above[x - 1] + below[x + 1] - below[x - 1];
      const int dy =
          2 * (below[x] - above[x]) + below[x - 1] - above[x - 1] + below[x + 1] - above[x + 1];
      xx += dx * dx;
      yy += dy * dy;
      xy += dx * dy;
    }
  }
  constexpr float unit = 1.F / (4 * 7 * 255.F);
  const auto a = static_cast<float>(xx);
  const auto b = static_cast<float>(yy);
  const auto c = static_cast<float>(xy);
  return (a * b - c * c - 0.04F * (a + b) * (a + b)) * (unit * unit * unit * unit);
}

inline constexpr int centroid_radius = orb_patch_size / 2;

/// Adds a row's share of the disk's first moments.
FOURCORNER_HD void add_row_moments(const std::uint8_t* row_centre, int y, int& moment_x,
                                   int& moment_y) {
  // The disk's half width at each distance from its centre, a hexadecimal digit each.
  const int reach = static_cast<int>(0x3689ABCDDEEEFFFFULL >> (4 * (y < 0 ? -y : y)) & 15);
  for (int x = -reach; x <= reach; ++x) {
    moment_x += x * row_centre[x];
    moment_y += y * row_centre[x];
  }
}

/// Returns degrees from 0 to 360, by the polynomial that cv::fastAtan2 uses.
FOURCORNER_HD float centroid_angle(int moment_x, int moment_y) {
  constexpr auto degrees = static_cast<float>(180 / pi);
  const float x = std::abs(static_cast<float>(moment_x));
  const float y = std::abs(static_cast<float>(moment_y));
  const float slope = lesser(x, y) / (greater(x, y) + 0x1p-52F);
  const float squared = slope * slope;
  float angle = -0.04432655554792128F * degrees;
  angle = angle * squared + 0.1555786518463281F * degrees;
  angle = angle * squared - 0.3258083974640975F * degrees;
  angle = (angle * squared + 0.9997878412794807F * degrees) * slope;
  if (y > x) angle = 90 - angle;
  if (moment_x < 0) angle = 180 - angle;
  return moment_y < 0 ? 360 - angle : angle;
}

/// Returns the cosine and the sine, from their series.
FOURCORNER_HD Complex<float> rotation_of(float degrees) {
  const double from_half_turn = double{degrees * static_cast<float>(pi / 180)} - pi;
  const double squared = from_half_turn * from_half_turn;
  double cosine = 1;
  double sine = 1;
  FOURCORNER_UNROLL
  for (int n = 26; n > 0; n -= 2) {
    cosine = 1 - cosine * squared * (1.0 / (n * (n - 1)));
    sine = 1 - sine * squared * (1.0 / (n * (n + 1)));
  }
  return {static_cast<float>(-cosine), static_cast<float>(-sine * from_half_turn)};
}

// The tests see a 7x7 Gaussian of sigma 2. Only the patch is blurred: across for all its pixels,
// and then down for just the tested ones.
inline constexpr int test_reach = 18;
inline constexpr int blur_reach = 3;
inline constexpr int blurred_columns = 2 * test_reach + 1;
inline constexpr int blurred_rows = blurred_columns + 2 * blur_reach;

template <class Value>
FOURCORNER_HD float blur_line(const Value* centre, int step) {
  return 0.216105941F * static_cast<float>(centre[0]) +
         0.190712824F * static_cast<float>(centre[-step] + centre[step]) +
         0.131074879F * static_cast<float>(centre[-2 * step] + centre[2 * step]) +
         0.0701593270F * static_cast<float>(centre[-3 * step] + centre[3 * step]);
}

/// `centre` points into a patch that is blurred across.
FOURCORNER_HD bool passes_test(TestPair pair, Complex<float> rotation, const float* centre,
                               int stride) {
  const auto nearest = [](float value) {
    return static_cast<int>((value + 0x1.8p23F) - 0x1.8p23F);
  };
  const auto sample = [&](float x, float y) {
    const Complex<float> turned = Complex<float>{x, y} * rotation;
    return nearest(blur_line(centre + nearest(turned.im) * stride + nearest(turned.re), stride));
  };
  return sample(pair.x0, pair.y0) < sample(pair.x1, pair.y1);
}

inline constexpr int max_levels = 16;
inline constexpr int default_orb_points = 2000;

struct PyramidLevel {
  Extent size;
  float scale;  ///< One of its pixels spans this many of the frame's.
  int quota;    ///< The level may keep this many points.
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
