#pragma once

// What a survey hands to a filter's `settle`, and what that hands on to the operators.

#include <algorithm>
#include <functional>
#include <opencv2/core/mat.hpp>

#include "fourcorner/finding.hpp"

namespace fourcorner::filter {

/// What one filter has made of the surveyed frames, each taken alone.
struct Sightings {
  std::vector<std::vector<Finding>> frames{};
  cv::Size size{};  ///< Of what the operator sees. It is empty if the frames differ in size.
  /// What stays put shows best in the frames' mean. The rest is set for a filter that asks for it.
  std::vector<Finding> in_mean{};
  cv::Mat mean{};
  cv::Mat filtered_mean{};
  std::vector<cv::Mat> profiles{};  ///< Each frame gives its `line_means`.
};

/// One row of floats: the means of the columns, and then those of the rows.
cv::Mat line_means(const cv::Mat& image);

/// The findings of several frames that are one and the same.
struct Sighting {
  std::vector<Finding> each{};  ///< It has one from each frame that had any.
  int frames = 0;               ///< So many were surveyed.

  /// A frame without the finding counts as 0.
  float confidence() const;
  /// The one whose number of that name lies in the middle.
  Finding typical(std::string_view name) const;
  /// Whether some frames show it beyond doubt. Of many, one is not enough.
  bool is_sure_somewhere() const;
};

std::vector<Sighting> group(const std::vector<std::vector<Finding>>& frames,
                            const std::function<bool(const Finding&, const Finding&)>& are_same);

inline float number_of(const Finding& finding, std::string_view name) {
  return *finding.find<float>(name);
}

/// A filter that has this only applies. Each frame gets these findings in place of its own.
struct Known {
  std::vector<Finding> findings{};
  cv::Mat pattern{};  ///< Only that filter knows what it means.

  /// Without a channel, it asks of any.
  bool applies_to(int channel = -1) const {
    return std::any_of(findings.begin(), findings.end(), [&](const Finding& each) {
      return each.is_applied && (channel < 0 || *each.find<int>("channel") == channel);
    });
  }
};

Filter with_findings(Filter filter, std::vector<Finding> findings, const cv::Mat& pattern = {});

}  // namespace fourcorner::filter
