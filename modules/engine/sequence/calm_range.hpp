#pragma once

// A warm object that enters a thermal frame would set the range for detection, and flatten the
// scene. It shows in a recording as a range that grows while the rest of the values stay as they
// were. A subject that gets brighter, or comes into focus, changes those too.

#include "fourcorner/frame.hpp"
#include "fourcorner/options.hpp"

namespace fourcorner::sequence {

/// A sample of a frame's brightness, in rising order and without the sensor's defects.
struct Levels {
  std::vector<float> sorted{};
  double noise = 0;
};

Levels levels_of(const cv::Mat& image, double no_data);

/// The range of the scene alone, or an automatic one if the frames share no such scene.
ValueRange calm_range(const std::vector<Levels>& frames);

}  // namespace fourcorner::sequence
