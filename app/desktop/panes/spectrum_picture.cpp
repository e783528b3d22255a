#include "desktop/panes/spectrum_picture.hpp"

#include <opencv2/imgproc.hpp>

#include "desktop/theme.hpp"
#include "viewer/show/gain_map.hpp"

namespace fourcorner::app::desktop {
namespace {

// The palette's rows: gains from 0 to 1, then up to 4, then the line where the gain is one half.
constexpr int unit_shade = 64;
constexpr int top_shade = 96;
constexpr int contour_shade = 97;

const cv::Mat4b& palette() {
  static const cv::Mat4b colors = [] {
    cv::Mat1b levels(1, 256);
    for (int level = 0; level < 256; ++level) levels(level) = level;
    cv::Mat3b heat;
    cv::applyColorMap(levels, heat, cv::COLORMAP_INFERNO);
    cv::Mat3b all(contour_shade + 1, 256,
                  cv::Vec3b(inks::notch.blue(), inks::notch.green(), inks::notch.red()));
    for (int shade = 0; shade <= top_shade; ++shade) {
      const double passed = std::min(1.0 * shade / unit_shade, 1.0);
      const double raised = 0.35 * std::max(shade - unit_shade, 0) / (top_shade - unit_shade);
      for (int level = 0; level < 256; ++level) {
        const cv::Vec3d stopped = cv::Vec3d(34, 20, 10) + cv::Vec3d(0.62, 0.44, 0.24) * level;
        const cv::Vec3d mixed = cv::Vec3d(heat(level)) * passed + stopped * (1 - passed);
        all(shade, level) = mixed * (1 - raised) + cv::Vec3d::all(255 * raised);
      }
    }
    cv::Mat opaque;
    cv::cvtColor(all, opaque, cv::COLOR_BGR2BGRA);
    return opaque;
  }();
  return colors;
}

cv::Mat1b shades_of(const cv::Mat1f& gain) {
  cv::Mat1b shades(gain.size());
  for (int y = 0; y < gain.rows; ++y) {
    for (int x = 0; x < gain.cols; ++x) {
      const float here = gain(y, x);
      const bool passes = here >= 0.5F;
      const bool on_contour = passes != (gain(y, std::min(x + 1, gain.cols - 1)) >= 0.5F) ||
                              passes != (gain(std::min(y + 1, gain.rows - 1), x) >= 0.5F);
      const float shade = here <= 1 ? here * unit_shade
                                    : std::lerp(1.F * unit_shade, 1.F * top_shade,
                                                std::min(std::log2(here) / 2, 1.F));
      shades(y, x) = on_contour ? contour_shade : std::clamp(cvRound(shade), 0, top_shade);
    }
  }
  return shades;
}

/// The gain is smooth, so a large pane works it out at fewer places than it has pixels.
cv::Mat1f gain_of(const std::vector<Filter>& filters, const cv::Mat1f& kernel_gain,
                  const viewer::Viewport& pixels) {
  constexpr double most_places = 400 * 400;
  const double scale = std::min(std::sqrt(most_places / pixels.visible().area()), 1.0);
  cv::Mat1f gain;
  cv::resize(viewer::gain_map(filters, kernel_gain, pixels.scaled(scale)), gain,
             pixels.visible().size());
  return gain;
}

cv::Mat1b levels_of(const viewer::Pyramid& spectrum, const viewer::Viewport& pixels) {
  cv::Rect2d whole = pixels.whole();
  const cv::Size bins = spectrum.image().size();
  // Zero frequency is in the middle of a bin.
  whole -= cv::Point2d(bins.width % 2 == 0 ? whole.width / bins.width / 2 : 0,
                       bins.height % 2 == 0 ? whole.height / bins.height / 2 : 0);
  return spectrum.resampled(whole, pixels.visible());
}

}  // namespace

cv::Mat4b SpectrumPicture::of(const viewer::Pyramid& spectrum, const std::vector<Filter>& filters,
                              const cv::Mat1f& kernel_gain, const viewer::Viewport& pixels) {
  if (filters != filters_ || kernel_gain.data != kernel_gain_.data || pixels.whole() != whole_ ||
      pixels.visible().size() != shades_.size()) {
    filters_ = filters;
    kernel_gain_ = kernel_gain;
    whole_ = pixels.whole();
    shades_ = shades_of(gain_of(filters, kernel_gain, pixels));
  }
  const cv::Mat1b levels = levels_of(spectrum, pixels);
  const auto* const colors = palette().ptr<std::uint32_t>();
  cv::Mat4b picture(levels.size());
  for (int y = 0; y < picture.rows; ++y) {
    std::transform(levels[y], levels[y] + levels.cols, shades_[y], picture.ptr<std::uint32_t>(y),
                   [&](int level, int shade) { return colors[256 * shade + level]; });
  }
  return picture;
}

}  // namespace fourcorner::app::desktop
