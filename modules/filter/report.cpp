#include "filter/report.hpp"

#include <algorithm>

#include "core/frame_layout.hpp"
#include "core/frame_rules.hpp"

namespace fourcorner::filter {
namespace {

template <class Kind>
bool has(const Options& options) {
  return std::any_of(options.filters.begin(), options.filters.end(),
                     [](const Filter& each) { return std::holds_alternative<Kind>(each); });
}

bool looks_for_stripes(const Options& options) {
  return std::any_of(options.filters.begin(), options.filters.end(), [](const Filter& each) {
    const auto* destripe = std::get_if<Destripe>(&each);
    return destripe != nullptr && (destripe->find_angle || destripe->model != StripeModel::offset);
  });
}

PrintScreen screen_in_frame(const LoggedScreen& logged, const Options& options,
                            const Frame& frame) {
  const int rows = FrameLayout(frame.info).has_fields ? 2 : 1;
  const cv::Rect region = region_in(options.region, frame.size());
  const cv::Rect box(cv::Point(logged.left, logged.top * rows),
                     cv::Point(logged.right, logged.bottom * rows));
  const double fx = logged.fx;
  const double fy = logged.fy / static_cast<double>(rows);
  const Resolution& resolution = frame.info.resolution;
  // An angle a hair below 90 degrees is the same screen as 0.
  const double angle = std::fmod(std::round(std::atan2(fy, fx) * 1800 / algo::pi) + 1800, 900) / 10;
  return {static_cast<float>(1 / std::hypot(fx, fy)), static_cast<float>(angle),
          (box + region.tl()) & region,
          static_cast<float>(std::hypot(fx * resolution.x_dpi(), fy * resolution.y_dpi()))};
}

/// Either of `descreen` and `deperiodic` may take a pattern, so they are judged together.
void warn_of_nothing_found(const Options& options, Result& result) {
  if (result.tones.empty() && result.screens.empty()) {
    if (has<Descreen>(options)) {
      result.diagnostics.push_back(
          {codes::nothing_found, has<Deperiodic>(options)
                                     ? "descreen and deperiodic found no screen or periodic noise"
                                     : "descreen found no print screen"});
    } else if (has<Deperiodic>(options)) {
      result.diagnostics.push_back({codes::nothing_found, "deperiodic found no periodic noise"});
    }
  }
  if (result.stripes.empty() && looks_for_stripes(options))
    result.diagnostics.push_back({codes::nothing_found, "destripe found no stripes"});
}

}  // namespace

bool keeps_log(const Options& options) {
  return has<Deperiodic>(options) || has<Descreen>(options) || looks_for_stripes(options);
}

void report(const FilterLog& log, const Options& options, Result& result) {
  for (const LoggedTone& tone : log.tones)
    result.tones.push_back({tone.fx, tone.fy, tone.amplitude, tone.channel});
  for (const LoggedScreen& screen : log.screens)
    result.screens.push_back(screen_in_frame(screen, options, result.input));
  std::stable_sort(
      result.screens.begin(), result.screens.end(),
      [](const PrintScreen& a, const PrintScreen& b) { return a.box.area() > b.box.area(); });
  for (const LoggedStripes& each : log.stripes)
    result.stripes.push_back({each.model, each.angle, each.rms, each.lines, each.channel});
  warn_of_nothing_found(options, result);
}

}  // namespace fourcorner::filter
