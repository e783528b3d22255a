#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "io/demo.hpp"
#include "io/demo/scenery.hpp"

namespace fourcorner::io {
namespace {

constexpr int demo_width = 1280;
constexpr int demo_height = 720;
constexpr int waterline = 560;
constexpr double frame_rate = 30;

void lay_over(const Layer& layer, std::int64_t index, cv::Mat& image) {
  const int shift = static_cast<int>(index * layer.speed % layer.pixels.cols);
  for (int y = 0; y < layer.pixels.rows; ++y) {
    const auto* from = layer.pixels.ptr<cv::Vec4b>(y);
    auto* to = image.ptr<cv::Vec3b>(layer.top + y);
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
  SourceInfo info() const override { return {.frame_rate = frame_rate}; }

  bool seek(std::int64_t index) override {
    next_index_ = index;
    return true;
  }

  bool read(Frame& frame, ImageAllocator& allocator) override {
    const std::int64_t index = next_index_++;
    frame = {allocator.allocate({demo_width, demo_height}, CV_8UC3), index,
             static_cast<double>(index) / frame_rate};
    scenery_.sky.copyTo(frame.image.rowRange(0, waterline));
    for (const Layer& layer : scenery_.layers) lay_over(layer, index, frame.image);
    reflect_in_water(frame.time, frame.image);
    interfere(index, frame.image);
    return true;
  }

 private:
  Scenery scenery_ = paint_scenery(demo_width, waterline);
  std::int64_t next_index_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_demo() { return std::make_unique<DemoSource>(); }

}  // namespace fourcorner::io
