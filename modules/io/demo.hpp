#pragma once

#include <array>
#include <memory>

#include "fourcorner/source.hpp"

namespace fourcorner::io {

struct DemoTone {
  double fx;
  double fy;
  double amplitude;
  double drift;  ///< The phase moves this many radians a frame.
};

inline constexpr std::array<DemoTone, 2> demo_tones{
    {{0.11, 0.07, 15, 0.9}, {-0.04, 0.19, 10, -0.5}}};

/// Opens an endless ride past a city at dusk, 1280x720, under the interference of `demo_tones`.
std::unique_ptr<Source> open_demo();

}  // namespace fourcorner::io
