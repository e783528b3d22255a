#include "motion/camera_path.hpp"

#include <algorithm>

#include "motion/align/crop.hpp"
#include "motion/records.hpp"

namespace fourcorner::motion {
namespace {

/// Where steadying would take more zoom, the path follows the camera more closely instead.
constexpr double max_zoom = 1.25;

/// The frames between two cuts.
class Shot {
 public:
  void add(const Waypoint& point, double time) {
    points_.push_back(point);
    times_.push_back(time);
    transforms_.push_back(record_of(*point.alignment).transform);
  }
  int size() const { return static_cast<int>(points_.size()); }
  const Waypoint& operator[](int frame) const { return points_[frame]; }
  algo::Extent extent(int frame) const {
    return {points_[frame].size.width, points_[frame].size.height};
  }

  /// Returns each frame's transform from the steady camera's picture to its own.
  std::vector<Affine> corrections(double seconds) const {
    std::vector<double> sigmas(size(), seconds);
    std::vector<Affine> found(size());
    for (int round = 0; round < 24; ++round) {
      std::vector<double> next = sigmas;
      for (int frame = 0; frame < size(); ++frame) {
        found[frame] = correction(frame, sigmas[frame]);
        if (share_that_fits(found[frame], extent(frame), max_zoom) < 1)
          next[frame] = 0.8 * sigmas[frame];
      }
      if (next == sigmas) break;
      sigmas = eased(std::move(next));
    }
    return found;
  }

 private:
  /// Fits a straight line through the frames around this one. Unlike their mean, a line does not
  /// lag behind a pan at either end of the shot.
  Affine correction(int frame, double sigma) const {
    const double now = times_[frame];
    const Affine back = transforms_[frame].inverse();
    const auto index_of = [&](double time) {
      return std::lower_bound(times_.begin(), times_.end(), time) - times_.begin();
    };
    double moments[3]{};
    Affine sum = Affine::zoom(0);
    Affine trend = Affine::zoom(0);
    for (auto i = index_of(now - 4 * sigma), end = index_of(now + 4 * sigma); i < end; ++i) {
      const double offset = (times_[i] - now) / sigma;
      const double weight = std::exp(-offset * offset / 2);
      const Affine there = transforms_[i] * back;
      sum = sum.plus(there, weight);
      trend = trend.plus(there, weight * offset);
      moments[0] += weight;
      moments[1] += weight * offset;
      moments[2] += weight * offset * offset;
    }
    if (moments[2] == 0) return {};
    const double determinant = moments[0] * moments[2] - moments[1] * moments[1];
    return Affine::zoom(0)
        .plus(sum, moments[2] / determinant)
        .plus(trend, -moments[1] / determinant)
        .inverse();
  }

  /// A sudden change of the smoothing would be a jolt of its own.
  std::vector<double> eased(std::vector<double> sigmas) const {
    for (int i = 1; i < size(); ++i)
      sigmas[i] = std::min(sigmas[i], sigmas[i - 1] + (times_[i] - times_[i - 1]) / 8);
    for (int i = size() - 1; i > 0; --i)
      sigmas[i - 1] = std::min(sigmas[i - 1], sigmas[i] + (times_[i] - times_[i - 1]) / 8);
    return sigmas;
  }

  std::vector<Waypoint> points_;
  std::vector<double> times_;
  std::vector<Affine> transforms_;
};

/// Two frames in a row that could not be aligned are a cut.
std::vector<Shot> shots_of(const std::vector<Waypoint>& path) {
  std::vector<Shot> shots(1);
  double time = 0;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const bool moves_on = i > 0 && path[i].time > path[i - 1].time;
    time += moves_on ? path[i].time - path[i - 1].time : 1 / nominal_rate;
    if (path[i].alignment->found) {
      shots.back().add(path[i], time);
    } else if (i > 0 && !path[i - 1].alignment->found) {
      shots.emplace_back();
    }
  }
  return shots;
}

double least_zoom(const Affine& correction, algo::Extent size, double enough_so_far) {
  if (share_that_fits(correction, size, enough_so_far) == 1) return enough_so_far;
  double low = enough_so_far;
  double high = max_zoom;
  for (int round = 0; round < 20; ++round) {
    const double middle = (low + high) / 2;
    (share_that_fits(correction, size, middle) == 1 ? high : low) = middle;
  }
  return high;
}

void set_warp(const Waypoint& point, const Affine& correction, double zoom) {
  const algo::Extent size{point.size.width, point.size.height};
  const Affine fitting = Affine{}.towards(correction, share_that_fits(correction, size, zoom));
  point.alignment->warp = alignment_of({.warp = fitting * zoom_into(size, zoom)}).warp;
  point.alignment->zoom = zoom;
}

}  // namespace

Options only_measuring(Options options) {
  options.align.smooth = 0;
  options.features = {.detector = Detector::none, .mask = options.features.mask};
  options.output.save = {Product::transforms};
  return options;
}

void steady(const std::vector<Waypoint>& path, double seconds) {
  std::vector<std::pair<Waypoint, Affine>> corrected;
  double zoom = 1;
  for (const Shot& shot : shots_of(path)) {
    const std::vector<Affine> corrections = shot.corrections(seconds);
    for (int frame = 0; frame < shot.size(); ++frame) {
      zoom = least_zoom(corrections[frame], shot.extent(frame), zoom);
      corrected.emplace_back(shot[frame], corrections[frame]);
    }
  }
  for (const Waypoint& point : path) set_warp(point, {}, zoom);
  for (const auto& [point, correction] : corrected) set_warp(point, correction, zoom);
}

}  // namespace fourcorner::motion
