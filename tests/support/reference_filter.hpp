#pragma once

// Filtering in double precision by cv::dft, with the gains written out again from the manual.

#include <functional>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

namespace fourcorner::test {

using Gain = std::function<double(double fx, double fy)>;

struct FilterCase {
  std::string yaml;
  Gain gain;
  bool keeps_mean = false;
  bool smooth = true;
};

/// Every filter that has a formula, in every shape.
const std::vector<FilterCase>& filter_cases();

/// The kernel of a gain, with its centre at (0, 0) of a periodic square.
cv::Mat reference_kernel(const Gain& gain, int side);

/// Filters one channel, extended so far that it might as well be endless.
cv::Mat reference_filter(const cv::Mat& image, const FilterCase& filter, const std::string& border,
                         int margin = 450);

/// A filter that loses nothing, and that no back end can do without a transform.
inline const std::string shift_right = "{type: convolve, kernel: [[0, 0, 1]]}";
cv::Mat shifted_right(const cv::Mat& image, const std::string& border);

int opencv_border(const std::string& border);
inline const std::vector<std::string> all_borders{"reflect", "replicate", "wrap", "zero"};

}  // namespace fourcorner::test
