#include "io/demo/scenery.hpp"

#include <array>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace fourcorner::io {
namespace {

using Color = cv::Vec3d;

// Shapes are drawn this many times too large and then shrunk, for soft edges.
constexpr int oversampling = 3;
constexpr int strip_width = 2048;

Color mix(const Color& from, const Color& to, double share) { return from + (to - from) * share; }
cv::Scalar opaque(const Color& color) { return {color[0], color[1], color[2], 255}; }

cv::Mat paint_sky(int width, int height, cv::RNG& random) {
  const std::array<Color, 5> stops{
      {{78, 38, 30}, {118, 58, 62}, {132, 84, 146}, {108, 130, 222}, {120, 186, 226}}};
  const cv::Point2d sun(0.7 * width, 0.4 * height);
  cv::Mat sky(height, width, CV_8UC3);
  for (int y = 0; y < height; ++y) {
    const double position = 4.0 * y / height;
    const auto stop = static_cast<std::size_t>(position);
    const Color base = mix(stops[stop], stops[stop + 1], position - std::floor(position));
    for (int x = 0; x < width; ++x) {
      const double distance = std::hypot(x - sun.x, y - sun.y);
      const Color glow = mix(base, {130, 176, 228}, 0.8 * std::exp(-distance / 130));
      sky.at<cv::Vec3b>(y, x) = mix(glow, {188, 220, 228}, std::clamp(54 - distance, 0.0, 1.0));
    }
  }
  for (int star = 0; star < 70; ++star) {
    const int x = random.uniform(0, width);
    const int y = random.uniform(0, height / 4);
    cv::circle(sky, {x, y}, 1, cv::Scalar::all(random.uniform(110, 215)), cv::FILLED, cv::LINE_AA);
  }
  return sky;
}

/// The strip is transparent but has the layer's colour, so that shrinking leaves no dark fringe.
cv::Mat blank_strip(int height, const Color& color) {
  return {height * oversampling, strip_width * oversampling, CV_8UC4,
          cv::Scalar(color[0], color[1], color[2], 0)};
}

cv::Mat shrunk(const cv::Mat& strip) {
  cv::Mat small;
  cv::resize(strip, small, strip.size() / oversampling, 0, 0, cv::INTER_AREA);
  return small;
}

cv::Mat paint_ridge(int height, const Color& color, cv::RNG& random) {
  cv::Mat strip = blank_strip(height, color);
  std::vector<double> crest(strip.cols, 0.36 * strip.rows);
  for (const int waves : {2, 5, 11, 23, 47, 97}) {
    const double phase = random.uniform(0.0, CV_PI);
    const double amplitude = 0.55 * strip.rows / std::pow(waves, 0.95);
    for (int x = 0; x < strip.cols; ++x) {
      crest[x] += amplitude * (std::abs(std::sin(CV_PI * waves * x / strip.cols + phase)) - 0.64);
    }
  }
  for (int y = 0; y < strip.rows; ++y) {
    const cv::Vec4b hazy = cv::Vec4d(opaque(mix(color, {120, 136, 214}, 0.6 * y / strip.rows)));
    for (int x = 0; x < strip.cols; ++x) {
      if (y > crest[x]) strip.at<cv::Vec4b>(y, x) = hazy;
    }
  }
  return shrunk(strip);
}

void paint_windows(cv::Mat& strip, cv::Rect wall, int scale, const Color& color, cv::RNG& random) {
  const int across = random.uniform(8 * scale, 12 * scale);
  const int down = random.uniform(10 * scale, 14 * scale);
  const double lit_share = random.uniform(0.15, 0.5);
  for (int y = wall.y + down / 2; y + down < wall.br().y; y += down) {
    for (int x = wall.x + across / 2; x + across < wall.br().x; x += across) {
      const bool lit = random.uniform(0.0, 1.0) < lit_share;
      const Color light = mix(color, {128, 200, 228}, lit ? random.uniform(0.45, 1.0) : 0.05);
      cv::rectangle(strip, {x, y, across / 2, down / 2}, opaque(light), cv::FILLED);
    }
  }
}

cv::Mat paint_city(int height, int scale, const Color& color, cv::RNG& random) {
  cv::Mat strip = blank_strip(height, color);
  for (int left = 0; left < strip.cols - 40 * scale;) {
    const int width = std::min(random.uniform(40 * scale, 80 * scale), strip.cols - left);
    const int top =
        static_cast<int>(strip.rows * (0.8 - 0.62 * std::pow(random.uniform(0.0, 1.0), 2)));
    const Color shade = color * random.uniform(0.88, 1.12);
    const cv::Rect wall(left, top, width, strip.rows - top);
    cv::rectangle(strip, wall, opaque(shade), cv::FILLED);
    cv::rectangle(strip, {left + width / 4, top - 7 * scale, width / 2, 7 * scale}, opaque(shade),
                  cv::FILLED);
    if (top < strip.rows / 2) {
      cv::rectangle(strip, {left + width / 2, top - 26 * scale, 2 * scale, 26 * scale},
                    opaque(shade), cv::FILLED);
    }
    paint_windows(strip, wall, scale, shade, random);
    left += width + random.uniform(0, 9 * scale * (scale - 1));
  }
  return shrunk(strip);
}

}  // namespace

Scenery paint_scenery(int width, int waterline) {
  cv::RNG random(4);
  Scenery scenery{paint_sky(width, waterline, random), {}};
  const auto add = [&](const cv::Mat& pixels, int speed) {
    scenery.layers.push_back({pixels, waterline - pixels.rows, speed});
  };
  add(paint_ridge(340, {134, 88, 132}, random), 0);
  add(paint_ridge(250, {112, 68, 96}, random), 1);
  add(paint_city(240, 2, {92, 56, 70}, random), 2);
  add(paint_city(330, 4, {58, 36, 38}, random), 4);
  return scenery;
}

}  // namespace fourcorner::io
