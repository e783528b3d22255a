#include "io/demo.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace fourcorner::io {
namespace {

constexpr int demo_width = 1280;
constexpr int demo_height = 720;
constexpr int waterline = 560;
constexpr double frame_rate = 30;

using Color = cv::Vec3d;

// Shapes are drawn this many times too large and then shrunk, for soft edges.
constexpr int oversampling = 3;
constexpr int strip_width = 2048;

/// A strip of BGRA scenery whose ends join, standing on the waterline. Nearer ones move faster.
struct Layer {
  cv::Mat pixels;
  int speed;  ///< The strip moves this many pixels a frame.
};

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

void lay_over(const Layer& layer, std::int64_t index, cv::Mat& image) {
  const int shift = static_cast<int>(index * layer.speed % layer.pixels.cols);
  for (int y = 0; y < layer.pixels.rows; ++y) {
    const auto* from = layer.pixels.ptr<cv::Vec4b>(y);
    auto* to = image.ptr<cv::Vec3b>(waterline - layer.pixels.rows + y);
    for (int x = 0, source = shift; x < demo_width; ++x, ++source) {
      if (source == layer.pixels.cols) source = 0;
      const cv::Vec4b pixel = from[source];
      if (pixel[3] == 0) continue;
      for (int c = 0; c < 3; ++c)
        to[x][c] = (pixel[c] * pixel[3] + to[x][c] * (255 - pixel[3])) / 255;
    }
  }
}

void reflect_in_water(double time, cv::Mat& image) {
  constexpr int deep_water[3] = {70, 42, 32};
  for (int depth = 0; depth < demo_height - waterline; ++depth) {
    // Ripples look longer and wider as they come nearer.
    const double wave =
        std::sin(9 * std::sqrt(depth + 1.0) - 4 * time) + 0.5 * std::sin(0.31 * depth + 3 * time);
    const int sway = static_cast<int>(std::lround(wave * (0.5 + depth / 30.0)));
    const int shine = 170 - depth / 2;
    const auto* from = image.ptr<cv::Vec3b>(waterline - 1 - depth * 5 / 2);
    auto* to = image.ptr<cv::Vec3b>(waterline + depth);
    for (int x = 0; x < demo_width; ++x) {
      const cv::Vec3b pixel = from[std::clamp(x + sway, 0, demo_width - 1)];
      for (int c = 0; c < 3; ++c)
        to[x][c] = (pixel[c] * shine + deep_water[c] * (256 - shine)) >> 8;
    }
  }
}

void interfere(std::int64_t index, cv::Mat& image) {
  // sin(a + b) = sin a cos b + cos a sin b, so each tone needs one row of each.
  cv::Mat across(2 * demo_tones.size(), 3 * demo_width, CV_32F);
  for (int t = 0; t < std::ssize(demo_tones); ++t) {
    for (int x = 0; x < demo_width; ++x) {
      const double angle = 2 * CV_PI * demo_tones[t].fx * x;
      std::fill_n(across.ptr<float>(2 * t, 3 * x), 3, static_cast<float>(std::sin(angle)));
      std::fill_n(across.ptr<float>(2 * t + 1, 3 * x), 3, static_cast<float>(std::cos(angle)));
    }
  }
  cv::Mat sum;
  for (int y = 0; y < demo_height; ++y) {
    cv::Mat row = image.row(y).reshape(1);
    row.convertTo(sum, CV_32F);
    for (int t = 0; t < std::ssize(demo_tones); ++t) {
      const DemoTone& tone = demo_tones[t];
      const double angle = 2 * CV_PI * tone.fy * y + tone.drift * static_cast<double>(index);
      cv::scaleAdd(across.row(2 * t), tone.amplitude * std::cos(angle), sum, sum);
      cv::scaleAdd(across.row(2 * t + 1), tone.amplitude * std::sin(angle), sum, sum);
    }
    sum.convertTo(row, CV_8U);
  }
}

class DemoSource final : public Source {
 public:
  DemoSource() {
    cv::RNG random(4);
    sky_ = paint_sky(demo_width, waterline, random);
    layers_.push_back({paint_ridge(340, {134, 88, 132}, random), 0});
    layers_.push_back({paint_ridge(250, {112, 68, 96}, random), 1});
    layers_.push_back({paint_city(240, 2, {92, 56, 70}, random), 2});
    layers_.push_back({paint_city(330, 4, {58, 36, 38}, random), 4});
  }

  SourceInfo info() const override { return {.frame_rate = frame_rate}; }

  bool seek(std::int64_t index) override {
    next_index_ = index;
    return true;
  }

  bool read(Frame& frame, ImageAllocator& allocator) override {
    const std::int64_t index = next_index_++;
    frame = {allocator.allocate({demo_width, demo_height}, CV_8UC3), index,
             static_cast<double>(index) / frame_rate};
    sky_.copyTo(frame.image.rowRange(0, waterline));
    for (const Layer& layer : layers_) lay_over(layer, index, frame.image);
    reflect_in_water(frame.time, frame.image);
    interfere(index, frame.image);
    return true;
  }

 private:
  cv::Mat sky_;  ///< The BGR sky reaches down to the waterline.
  std::vector<Layer> layers_;
  std::int64_t next_index_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_demo() { return std::make_unique<DemoSource>(); }

}  // namespace fourcorner::io
