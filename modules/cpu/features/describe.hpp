#pragma once

#include "algo/orb.hpp"

namespace fourcorner::cpu {

/// Sets the point's angle, and returns its descriptor.
algo::Descriptor describe(algo::Plane<std::uint8_t> level, algo::OrbPoint& point);

}  // namespace fourcorner::cpu
