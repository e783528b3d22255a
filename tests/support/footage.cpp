#include "support/footage.hpp"

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>
#include <sstream>

#include "support/files.hpp"
#include "support/images.hpp"

namespace fourcorner::test {
namespace {

/// Frames are drawn this many times as large and then binned, which hides the interpolation.
constexpr int fineness = 4;

cv::Matx33d square(const cv::Matx23d& m) {
  return {m(0, 0), m(0, 1), m(0, 2), m(1, 0), m(1, 1), m(1, 2), 0, 0, 1};
}

const cv::Mat& world_of(int seed) {
  static std::map<int, cv::Mat> worlds;
  cv::Mat& world = worlds[seed];
  if (!world.empty()) return world;
  // Small seeds give related numbers.
  seed = seed * seed * 7919;
  cv::Mat grain;
  cv::resize(noise({200, 160}, CV_8U, seed), grain, {600, 480}, 0, 0, cv::INTER_CUBIC);
  cv::resize(scene(grain.size(), seed) * 0.7 + grain * 0.2 + 10, world, {}, fineness, fineness);
  return world;
}

}  // namespace

cv::Matx23d movement(double dx, double dy, double degrees, double zoom) {
  const cv::Point2f middle = cv::Size2f(footage_size) / 2.F;
  return cv::getRotationMatrix2D_(middle, degrees, zoom) + cv::Matx23d(0, 0, dx, 0, 0, dy);
}

cv::Mat filmed(const cv::Matx23d& moved, int world) {
  const cv::Mat& whole = world_of(world);
  const cv::Size fine_size = footage_size * fineness;
  const cv::Size corner = (whole.size() - fine_size) / 2;
  constexpr double first = (fineness - 1) / 2.0;
  const cv::Matx33d to_fine(fineness, 0, first, 0, fineness, first, 0, 0, 1);
  const cv::Matx33d warp = to_fine * square(moved) * to_fine.inv() *
                           cv::Matx33d(1, 0, -corner.width, 0, 1, -corner.height, 0, 0, 1);
  cv::Mat frame;
  cv::warpAffine(whole, frame, warp.get_minor<2, 3>(0, 0), fine_size, cv::INTER_LINEAR,
                 cv::BORDER_REFLECT);
  cv::resize(frame, frame, footage_size, 0, 0, cv::INTER_AREA);
  return frame + noise(footage_size, CV_8U, 1000 * world + cvRound(97 * cv::norm(moved))) / 64;
}

cv::Point2d moved_by(const cv::Matx23d& matrix, cv::Point2d point) {
  return matrix * cv::Vec3d(point.x, point.y, 1);
}

double distance(const cv::Matx23d& a, const cv::Matx23d& b) {
  double most = 0;
  for (const int x : {0, footage_size.width}) {
    for (const int y : {0, footage_size.height})
      most = std::max(most, cv::norm(moved_by(a - b, cv::Point(x, y))));
  }
  return cv::checkRange(a) && cv::checkRange(b) ? most : INFINITY;
}

std::vector<Row> read_table(const std::string& path) {
  const std::vector<std::string> lines = read_lines(path);
  std::vector<Row> rows;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    std::istringstream names(lines[0]);
    std::istringstream cells(lines[i] + ",");
    Row& row = rows.emplace_back();
    for (std::string name, cell; std::getline(names, name, ',') && std::getline(cells, cell, ',');)
      row[name] = cell.empty() ? NAN : std::stod(cell);
  }
  return rows;
}

cv::Matx23d transform_in(const Row& row) {
  return {row.at("h11"), row.at("h12"), row.at("h13"), row.at("h21"), row.at("h22"), row.at("h23")};
}

}  // namespace fourcorner::test
