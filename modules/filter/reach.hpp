#pragma once

#include <span>
#include <vector>

#include "fourcorner/filters.hpp"

namespace fourcorner::filter {

enum class Axis { x, y };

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
