#pragma once

#include <cairo.h>

#include <memory>
#include <opencv2/core/mat.hpp>
#include <span>
#include <string>
#include <vector>

namespace fourcorner::app::viewer {

struct Ink {
  std::uint32_t rgb;
  double opacity = 1;

  cv::Vec3b bgr() const { return cv::Vec3i(rgb & 0xff, (rgb >> 8) & 0xff, rgb >> 16); }
};

namespace inks {
inline constexpr Ink backdrop{0x101216};
inline constexpr Ink bar{0x1b1e25};
inline constexpr Ink control{0x292e38};
inline constexpr Ink hover{0x3a4150};
inline constexpr Ink text{0xe6e9ef};
inline constexpr Ink faint{0x98a1b2};
inline constexpr Ink accent{0x2f6fdc};
inline constexpr Ink gain{0x5cc8ff};
inline constexpr Ink peak{0xffd23f};
inline constexpr Ink feature{0x3cff78};
inline constexpr Ink problem{0xb3323a};
}  // namespace inks

enum class Align { left, centre, right };

/// Smooth shapes and text on a BGRA image, by Cairo.
class Canvas {
 public:
  explicit Canvas(cv::Mat4b pixels);

  /// For drawing on them directly.
  cv::Mat4b pixels(cv::Rect part);
  /// An empty box ends the clipping.
  void clip(cv::Rect box = {});

  void fill(cv::Rect2d box, Ink ink, double corner = 0);
  void fill(std::span<const cv::Point2d> polygon, Ink ink);
  void line(cv::Point2d from, cv::Point2d to, Ink ink, double width = 1);
  void disc(cv::Point2d centre, double radius, Ink ink);
  void ring(cv::Point2d centre, double radius, Ink ink, double width = 1.5);

  /// One line, in the middle of the box's height, cut short to fit. Returns its width.
  double text(const std::string& words, cv::Rect2d box, Ink ink, Align align = Align::left);
  double width_of(const std::string& words);
  std::vector<std::string> wrapped(const std::string& words, double width);

 private:
  cairo_t* with(Ink ink);

  cv::Mat4b pixels_;
  std::unique_ptr<cairo_t, decltype(&cairo_destroy)> cairo_{nullptr, cairo_destroy};
};

}  // namespace fourcorner::app::viewer
