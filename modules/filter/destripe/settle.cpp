#include "filter/destripe/settle.hpp"

#include <cfloat>
#include <map>
#include <opencv2/core.hpp>

#include "filter/network.hpp"
#include "filter/report.hpp"

namespace fourcorner::filter::destripe {
namespace {

bool is_fixed(const Finding& stripes) { return model_of(stripes) <= StripeModel::gain; }

/// Whether each frame's lines are bent as those of what was removed from the mean.
bool is_in_every_frame(const Sightings& sightings) {
  const auto bends = [&](const cv::Mat& profile) {
    const int count = profile.cols - 2;
    cv::Mat all = 2 * profile.colRange(1, count + 1) - profile.colRange(0, count) -
                  profile.colRange(2, count + 2);
    // The columns end here, and the rows begin.
    all.colRange(sightings.size.width - 2, sightings.size.width) = cv::Scalar::all(0);
    return all;
  };
  const cv::Mat pattern = bends(line_means(sightings.mean - sightings.filtered_mean));
  return std::ranges::all_of(sightings.profiles, [&](const cv::Mat& profile) {
    return 2 * bends(profile).dot(pattern) > pattern.dot(pattern);
  });
}

/// A sensor's pattern is upright, and loses nothing in the mean. A scene that pans leaves lines
/// there too, so stripes that no single frame shows must be beyond doubt.
bool stays_put(const Sightings& sightings, const std::vector<Sighting>& groups, float line) {
  const auto shown_by = [&](const Sighting& seen, const Finding& in_mean) {
    return in_mean.is_applied && are_alike(in_mean, seen.each.front());
  };
  bool has_any = false;
  for (const Finding& found : sightings.in_mean) {
    if (!found.is_applied) continue;
    const auto seen =
        std::ranges::find_if(groups, [&](const Sighting& each) { return shown_by(each, found); });
    const bool is_steady = seen == groups.end() ? found.confidence > 0.9F
                                                : number_of(found, "rms") >
                                                      0.7F * number_of(seen->typical("rms"), "rms");
    if (!is_steady || !is_fixed(found) || std::fmod(number_of(found, "angle"), 90) != 0)
      return false;
    has_any = true;
  }
  const auto is_explained = [&](const Sighting& seen) {
    return seen.confidence() < line ||
           std::ranges::any_of(sightings.in_mean, std::bind_front(shown_by, std::cref(seen)));
  };
  return has_any && std::ranges::all_of(groups, is_explained) && is_in_every_frame(sightings);
}

/// Fits an offset and a gain for each column, or for each row, to what was removed, and takes them
/// out of that.
cv::Mat2f fit_lines(const cv::Mat1f& values, cv::Mat1f& removed, bool of_rows) {
  struct Line {
    double count = 0;
    double level = 0;
    double error = 0;
    double together = 0;
    double squares = 0;
    double gain = 0;
  };
  std::vector<Line> lines(of_rows ? values.rows : values.cols);
  const auto for_each_sample = [&](auto action) {
    for (int y = 0; y < values.rows; ++y) {
      for (int x = 0; x < values.cols; ++x) {
        // Blank parts were left as they are.
        if (removed(y, x) != 0) action(lines[of_rows ? y : x], double{values(y, x)}, removed(y, x));
      }
    }
  };
  for_each_sample([](Line& line, double value, double error) {
    line.count += 1;
    line.level += value;
    line.error += error;
    line.together += value * error;
    line.squares += value * value;
  });
  cv::Mat2f errors(1, static_cast<int>(lines.size()));
  for (int i = 0; i < errors.cols; ++i) {
    Line& line = lines[i];
    const double count = std::max(line.count, 1.0);
    line.level /= count;
    line.error /= count;
    const double spread = std::max(line.squares - count * line.level * line.level, 0.0);
    // A gain that a line of nearly one value gives would be wild.
    line.gain = (line.together - count * line.level * line.error) /
                (spread + count * line.error * line.error + FLT_MIN);
    errors(i) = cv::Vec2d(line.error - line.gain * line.level, line.gain);
  }
  for_each_sample([](const Line& line, double value, float& error) {
    error -= static_cast<float>((value - line.level) * line.gain + line.error);
  });
  return errors;
}

/// It has a row for each channel, as PatternOperator takes it.
cv::Mat pattern_of(const Sightings& sightings) {
  cv::Mat pattern;
  for (int channel = 0; channel < sightings.mean.channels(); ++channel) {
    cv::Mat1f values;
    cv::Mat1f removed;
    cv::extractChannel(sightings.mean, values, channel);
    cv::extractChannel(sightings.mean - sightings.filtered_mean, removed, channel);
    cv::Mat2f errors[2];
    for (const float angle : {90.F, 0.F}) {
      const bool has_any = std::ranges::any_of(sightings.in_mean, [&](const Finding& each) {
        return each.is_applied && number_of(each, "angle") == angle;
      });
      const bool of_rows = angle == 0;
      errors[of_rows ? 1 : 0] =
          has_any ? fit_lines(values, removed, of_rows)
                  : cv::Mat2f(1, of_rows ? values.rows : values.cols, cv::Vec2f());
    }
    cv::hconcat(errors[0], errors[1], errors[0]);
    pattern.push_back(cv::Mat(errors[0]));
  }
  return pattern;
}

}  // namespace

StripeModel model_of(const Finding& stripes) {
  return static_cast<StripeModel>(
      std::ranges::find(stripe_model_names, *stripes.find<std::string>("model")) -
      stripe_model_names.begin());
}

bool are_alike(const Finding& a, const Finding& b) {
  return (model_of(a) == model_of(b) || (is_fixed(a) && is_fixed(b))) &&
         std::abs(std::remainder(number_of(a, "angle") - number_of(b, "angle"), 180)) < 0.5;
}

Destripe stated_by(const Finding& stripes) {
  const auto rounded = [&](const char* name, double steps) {
    return std::round(number_of(stripes, name) * steps) / steps;
  };
  return {rounded("angle", 1000), std::clamp(rounded("strength", 10), 0.1, 10.0),
          model_of(stripes)};
}

std::vector<Filter> settle(const Destripe& filter, const Sightings& sightings) {
  if (sightings.size.empty()) return {filter};
  const Thresholds thresholds = Thresholds::at(filter.sensitivity);
  // The same stripes may pass for fixed ones in one frame, and for streaks in the next.
  const auto lie_alike = [](const Finding& a, const Finding& b) {
    return (model_of(a) == StripeModel::dead) == (model_of(b) == StripeModel::dead) &&
           std::abs(std::remainder(number_of(a, "angle") - number_of(b, "angle"), 180)) < 0.5;
  };
  std::vector<std::vector<Finding>> frames = sightings.frames;
  for (std::vector<Finding>& frame : frames) {
    std::erase_if(frame, [&](const Finding& each) {
      return filter.angle &&
             std::abs(std::remainder(number_of(each, "angle") - *filter.angle, 180)) > 0.5;
    });
  }
  const std::vector<Sighting> groups = group(frames, lie_alike);
  if (stays_put(sightings, groups, thresholds.applied))
    return {with_findings(filter, sightings.in_mean, pattern_of(sightings))};
  std::vector<Filter> filters;
  std::vector<Finding> doubtful;
  for (const Sighting& seen : groups) {
    Finding typical = seen.typical("rms");
    typical.confidence = seen.confidence();
    typical.is_applied = typical.confidence >= thresholds.applied;
    // Stripes that are plain in some frames and absent from the others leave no frame in doubt. A
    // scene can look like them for a while, so a few frames must be surer than most need be.
    const float plain = 2 * std::ssize(seen.each) > seen.frames ? 0.9F : 0.99F;
    const auto is_plain = [&](const Finding& each) { return each.confidence > plain; };
    if (std::ssize(seen.each) < seen.frames && std::ranges::all_of(seen.each, is_plain))
      return {filter};
    if (!typical.is_applied) {
      if (typical.confidence >= thresholds.reported) doubtful.push_back(typical);
      continue;
    }
    // It goes to each channel that showed it in any frame.
    std::map<int, Finding> by_channel;
    for (const std::vector<Finding>& frame : frames) {
      for (const Finding& each : frame) {
        if (!each.is_applied || !lie_alike(each, typical)) continue;
        Finding& own = by_channel.try_emplace(*each.find<int>("channel"), typical).first->second;
        std::ranges::find(own.values, "channel", [](auto& pair) { return pair.first; })->second =
            *each.find<int>("channel");
      }
    }
    std::vector<Finding> findings;
    findings.reserve(by_channel.size());
    for (const auto& [channel, finding] : by_channel) findings.push_back(finding);
    // Dead lines would spoil the other fits.
    filters.insert(model_of(typical) == StripeModel::dead ? filters.begin() : filters.end(),
                   with_findings(stated_by(typical), findings));
  }
  if (filters.empty() || !doubtful.empty()) filters.push_back(with_findings(filter, doubtful));
  return filters;
}

}  // namespace fourcorner::filter::destripe
