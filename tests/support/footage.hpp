#pragma once

// Frames whose motion is known.

#include <map>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

namespace fourcorner::test {

inline const cv::Size footage_size(256, 192);

/// Turns and zooms about the frame's middle, and then shifts.
cv::Matx23d movement(double dx, double dy, double degrees = 0, double zoom = 1);
/// 8-bit grey with a little noise. `moved` takes the pixels of the frame at rest to this one's.
cv::Mat filmed(const cv::Matx23d& moved = movement(0, 0), int world = 1);
cv::Point2d moved_by(const cv::Matx23d& matrix, cv::Point2d point);
/// How far apart the two take a corner of the frame, at most.
double distance(const cv::Matx23d& a, const cv::Matx23d& b);

/// A CSV file's cells by their columns' names. Blank ones are NaN.
using Row = std::map<std::string, double>;
std::vector<Row> read_table(const std::string& path);
cv::Matx23d transform_in(const Row& row);

}  // namespace fourcorner::test
