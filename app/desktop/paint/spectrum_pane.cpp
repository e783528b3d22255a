#include "desktop/paint/spectrum_pane.hpp"

#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "desktop/gain_map.hpp"
#include "desktop/paint/pictures.hpp"

namespace fourcorner::app::viewer {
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
    cv::Mat3b all(contour_shade + 1, 256, inks::gain.bgr());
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

/// Where bins share a pixel it shows their highest, so that no peak is lost.
cv::Mat1b levels_of(const cv::Mat1b& spectrum, const Viewport& viewport) {
  cv::Rect2d whole = viewport.whole();
  const cv::Size2d bin(whole.width / spectrum.cols, whole.height / spectrum.rows);
  // Zero frequency is in the middle of a bin.
  whole -= cv::Point2d(spectrum.cols % 2 == 0 ? bin.width / 2 : 0,
                       spectrum.rows % 2 == 0 ? bin.height / 2 : 0);
  const cv::Size shared(cvCeil(1 / bin.width) | 1, cvCeil(1 / bin.height) | 1);
  cv::Mat highest;
  cv::dilate(spectrum, highest, cv::Mat::ones(shared, CV_8U));
  return resampled(highest, whole, viewport.visible());
}

void mark_axes(const Pane& pane, Canvas& canvas) {
  const cv::Rect shown = pane.viewport.visible();
  const double pixels_per_unit = pane.viewport.whole().width;
  double step = 0.25;
  for (const double finer : {0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001}) {
    if (finer * pixels_per_unit >= 70) step = finer;
  }
  constexpr Ink ink{0xffffff, 0.7};
  for (int tick = cvCeil(-0.499 / step); tick * step < 0.499; ++tick) {
    const cv::Point2d at = pixel_of(pane.viewport, cv::Point2d(1, 1) * (tick * step));
    const std::string label = fmt::format("{:g}", tick * step);
    const double bottom = shown.br().y;
    if (at.x > shown.x + 50 && at.x < shown.br().x) {
      canvas.line({at.x, bottom - 4}, {at.x, bottom}, ink);
      canvas.text(label, {at.x - 30, bottom - 22, 60, 18}, ink, Align::centre);
    }
    if (at.y > shown.y && at.y < bottom - 30) {
      canvas.line({1.0 * shown.x, at.y}, {shown.x + 4.0, at.y}, ink);
      canvas.text(label, {shown.x + 7.0, at.y - 9, 60, 18}, ink);
    }
  }
}

}  // namespace

cv::Mat4b SpectrumPicture::of(const State& state, const Viewport& viewport) {
  const std::vector<Filter>& filters = state.recipe.options().filters;
  if (filters != filters_ || viewport.whole() != whole_ ||
      viewport.visible().size() != shades_.size()) {
    filters_ = filters;
    whole_ = viewport.whole();
    shades_ = shades_of(gain_map(filters, viewport));
  }
  const cv::Mat1b levels = levels_of(state.result->spectrum, viewport);
  const auto* const colors = palette().ptr<std::uint32_t>();
  cv::Mat4b picture(levels.size());
  for (int y = 0; y < picture.rows; ++y) {
    std::transform(levels[y], levels[y] + levels.cols, shades_[y], picture.ptr<std::uint32_t>(y),
                   [&](int level, int shade) { return colors[256 * shade + level]; });
  }
  return picture;
}

void mark_spectrum(const State& state, const Pane& pane, Canvas& canvas) {
  const auto ring_both = [&](cv::Point2d frequency, double radius, Ink ink, double width) {
    for (const cv::Point2d each : {frequency, -frequency})
      canvas.ring(pixel_of(pane.viewport, each), radius, ink, width);
  };
  const double scale = pane.viewport.whole().width;
  const double radius = std::clamp(scale / 60, 6.0, 11.0);
  mark_axes(pane, canvas);
  for (const cv::Point2d peak : state.peaks) ring_both(peak, radius, inks::peak, 1.2);
  for (const Tone& tone : state.result->tones)
    ring_both({tone.fx, tone.fy}, radius, inks::gain, 1.6);
  for (const Filter& filter : state.recipe.options().filters) {
    if (const auto* notch = std::get_if<Notch>(&filter)) {
      ring_both({notch->fx, notch->fy}, std::max(radius, notch->radius * scale), inks::gain,
                &filter == state.recipe.selected() ? 3 : 1.8);
    }
  }
  if (state.pointer && pane.viewport.visible().contains(*state.pointer))
    ring_both(snapped_frequency(state, pane, *state.pointer), radius + 4, inks::text, 1.2);
}

std::string describe_frequency(cv::Point2d frequency) {
  const double radius = cv::norm(frequency);
  if (radius < 1e-6) return "zero frequency: the mean";
  const double angle = std::fmod(std::atan2(frequency.y, frequency.x) * 180 / CV_PI + 360, 180);
  return fmt::format("fx {:.4f}   fy {:.4f}   period {:.2f} px   angle {:.1f}°", frequency.x,
                     frequency.y, 1 / radius, angle);
}

}  // namespace fourcorner::app::viewer
