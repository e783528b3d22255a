#pragma once

#include <cmath>
#include <set>
#include <span>
#include <vector>

#include "fourcorner/filters.hpp"

namespace fourcorner::filter {

enum class Axis { x, y };

/// Where a chain's gain changes, and how sharply.
struct Landmarks {
  Axis axis;
  std::set<double> cuts{0, 0.125, 0.25, 0.375, 0.5};
  double finest_width = 0.5;
  int order = 1;
  int notches = 0;

  void add_ring(double radius) {
    finest_width = std::min(finest_width, radius);
    for (const double share : {0.5, 0.8, 1.0}) cuts.insert(std::min(share * radius, 0.5));
  }

  void add_gaussian(double sigma) { add_ring(0.19 / std::max(sigma, 0.1)); }
  /// A ringing kernel adds up across the cut by about the root of its order, and so do notches.
  double allowance() const { return 1.2 * std::sqrt(order * std::max(1.0, 1.6 * notches)); }
};

/// How much of a chain's kernel lies beyond each distance along one axis.
class Reach {
 public:
  /// Looks about `max_distance` pixels far, at most.
  Reach(std::span<const Filter> filters, Axis axis, int max_distance);

  /// The most that the pixels on one side, further away than `distance`, can change a result,
  /// as a share of the image's range. Infinite if the kernel was too wide to measure.
  double beyond(int distance) const;

 private:
  std::vector<double> tail_;
};

/// The border promise, half a level of 255, less some room for rounding.
inline constexpr double border_tolerance = 0.49 / 255;

}  // namespace fourcorner::filter
