#include "viewer/show/findings.hpp"

#include <fmt/format.h>

#include <array>

#include "common/console.hpp"

namespace fourcorner::app::viewer {
namespace {

double degrees_of(cv::Point2d direction) {
  return std::atan2(direction.y, direction.x) * 180 / CV_PI;
}

std::string describe_period(double pixels, Scale scale) {
  std::string words = fmt::format("{:.2f} px", pixels);
  if (scale.dpi > 0) words += fmt::format(" ({:.3g} lines/inch)", scale.dpi / pixels);
  if (scale.micrometres > 0) words += fmt::format(" ({:.3g} µm)", pixels * scale.micrometres);
  return words;
}

/// Each channel has tones of its own, mostly the same.
Remark finding_of(const std::vector<Tone>& tones, Scale scale) {
  const Tone& strongest = *std::ranges::max_element(tones, {}, &Tone::amplitude);
  const cv::Point2d frequency(strongest.fx, strongest.fy);
  return {
      fmt::format("Removed {}, the strongest every {}",
                  counted(std::ranges::count(tones, strongest.channel, &Tone::channel), "ripple"),
                  describe_period(1 / cv::norm(frequency), scale)),
      false,
      {degrees_of(frequency) + 90}};
}

Remark finding_of(const Stripes& stripes) {
  constexpr std::array kinds{"offset stripes", "gain stripes", "streaks"};
  const std::string what = stripes.model == StripeModel::dead
                               ? counted(stripes.lines, "dead line")
                               : kinds.at(static_cast<std::size_t>(stripes.model));
  return {fmt::format("Removed {} at {:.0f}°", what, stripes.angle), false, {stripes.angle}};
}

std::string describe_values(const cv::Mat& image, cv::Point at) {
  cv::Mat1d values;
  image(cv::Rect(at, cv::Size(1, 1))).reshape(1).convertTo(values, CV_64F);
  if (values.cols >= 3) std::swap(values(0), values(2));
  std::string words;
  for (const double value : values) words += fmt::format(" {:.6g}", value);
  return words;
}

}  // namespace

std::vector<Remark> findings_of(const Result& result, Scale scale) {
  std::vector<Remark> findings;
  const auto add = [&](Remark finding) {
    if (std::ranges::count(findings, finding.text, &Remark::text) == 0)
      findings.push_back(std::move(finding));
  };
  for (const PrintScreen& screen : result.screens) {
    add({fmt::format("Removed a print screen at {:.0f}°, with dots every {}", screen.angle,
                     describe_period(screen.period, scale)),
         false,
         {screen.angle, screen.angle + 90}});
  }
  if (!result.tones.empty()) add(finding_of(result.tones, scale));
  for (const Stripes& stripes : result.stripes) add(finding_of(stripes));
  for (const Finding& each : result.findings) {
    if (each.kind != "screens" && each.kind != "tones" && each.kind != "stripes")
      add({"Found " + filter::words_for(each)});
  }
  if (!result.doubtful.empty()) {
    const Finding& likeliest = *std::ranges::max_element(result.doubtful, {}, &Finding::confidence);
    add({"Left alone, in doubt: " + filter::words_for(likeliest), true});
  }
  for (const std::string& warning : result.warnings) add({warning, true});
  return findings;
}

std::vector<Remark> motion_of(const Result& result, bool shows_features) {
  std::vector<Remark> findings;
  if (result.alignment && result.alignment->found) {
    const cv::Matx23d& moved = result.alignment->transform;
    const cv::Vec3d middle((result.input.image.cols - 1) / 2.0, (result.input.image.rows - 1) / 2.0,
                           1);
    const cv::Vec2d shift = moved * middle - cv::Vec2d(middle[0], middle[1]);
    findings.push_back(
        {fmt::format("Aligned: it was {:.1f} px off, and turned by {:.1f}°", cv::norm(shift),
                     std::abs(degrees_of({moved(0, 0), moved(1, 0)})))});
  }
  if (!shows_features) return findings;
  std::string points = result.tracks.empty() ? counted(std::ssize(result.keypoints), "corner")
                                             : counted(std::ssize(result.tracks), "track");
  if (const std::vector<std::uint8_t>& fits = result.matches.inliers; !fits.empty())
    points += fmt::format(", {} matched", std::ranges::count(fits, 1));
  findings.push_back({points});
  return findings;
}

std::string describe_frequency(cv::Point2d frequency, Scale scale) {
  const double radius = cv::norm(frequency);
  if (radius < 1e-6) return "zero frequency: the mean";
  return fmt::format("fx {:.4f}   fy {:.4f}   period {}   angle {:.1f}°", frequency.x, frequency.y,
                     describe_period(1 / radius, scale),
                     std::fmod(degrees_of(frequency) + 360, 180));
}

std::string describe_type(const Frame& frame) {
  const cv::Mat& image = frame.image;
  constexpr std::array channels{"grey", "grey and alpha", "colour", "colour and alpha"};
  const std::string depth =
      image.depth() > CV_16U ? "float" : fmt::format("{}-bit", 8 * image.elemSize1());
  return fmt::format("{}×{}, {} {}", image.cols, image.rows, depth,
                     frame.info.bands.present ? counted(image.channels(), "band")
                                              : channels.at(image.channels() - 1));
}

std::string describe_pixel(const Result& result, cv::Point at) {
  return fmt::format("x {}   y {}    input{}    result{}", at.x, at.y,
                     describe_values(result.input.image, at), describe_values(result.filtered, at));
}

std::string describe_time(double seconds) {
  const long tenths = std::lround(std::max(seconds, 0.0) * 10);
  return fmt::format("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10);
}

}  // namespace fourcorner::app::viewer
