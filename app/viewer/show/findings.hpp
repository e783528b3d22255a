#pragma once

// What a result says, in words.

#include "fourcorner/frame.hpp"
#include "viewer/show/units.hpp"

namespace fourcorner::app::viewer {

struct Remark {
  std::string text;
  bool is_warning = false;       ///< As for a filter that looked and found nothing.
  std::vector<double> angles{};  ///< Of the lines that the pattern is made of, in degrees.
};

/// What the automatic filters found.
std::vector<Remark> findings_of(const Result& result, Scale scale);
/// What alignment, tracking and detection did.
std::vector<Remark> motion_of(const Result& result, bool shows_features);

std::string describe_frequency(cv::Point2d frequency, Scale scale);
/// Such as "640×480, 16-bit grey".
std::string describe_type(const Frame& frame);
/// The input's and the result's values, with colours in the order red, green, blue.
std::string describe_pixel(const Result& result, cv::Point at);
/// Such as "1:05.2".
std::string describe_time(double seconds);

}  // namespace fourcorner::app::viewer
