#pragma once

// A print screen, as a filter that will remove it tells the filters before it to leave it alone.

#include "algo/gain.hpp"
#include "algo/image_view.hpp"

namespace fourcorner::filter {

/// One of a lattice's two waves, in cycles per pixel. The other is this turned by a right angle.
struct Lattice {
  float fx;
  float fy;

  FOURCORNER_HD float frequency() const { return std::sqrt(fx * fx + fy * fy); }
};

/// How a screen is stopped.
struct Ruling {
  float cutoff;
  float radius;  ///< Above 0, it has notches so wide, and keeps what lies between them.
  Lattice lattice;

  /// The low-pass is a Butterworth of order 6. A steeper one rings, and a gentler one must give up
  /// detail to stop the screen.
  FOURCORNER_HD float gain(float fx, float fy) const {
    const float ratio = (fx * fx + fy * fy) / (cutoff * cutoff);
    const float low_pass = 1 / (1 + algo::square(ratio * ratio * ratio));
    if (radius == 0) return low_pass;
    float notched = 1;
    for (int i = -3; i <= 3; ++i) {
      for (int j = -3; j <= 3; ++j) {
        const int order = i * i + j * j;
        if (order == 0 || order > 10) continue;
        const auto a = static_cast<float>(i);
        const auto b = static_cast<float>(j);
        const float distance = algo::square(algo::wrapped(fx - a * lattice.fx + b * lattice.fy)) +
                               algo::square(algo::wrapped(fy - a * lattice.fy - b * lattice.fx));
        // The higher harmonics are weaker, and need less room.
        notched *= algo::flat_notch(distance * (order > 2 ? 1.7F : 1.F) / (radius * radius));
      }
    }
    return algo::greater(low_pass, notched);
  }
};

/// Screens on a part of the frame claim their squares. One that covers most of it claims its
/// frequencies instead, so that other patterns can still be found under it.
struct Claim {
  static constexpr int side = 8;
  enum Kind { nothing, places, frequencies };

  const Kind* kind = nullptr;
  algo::Grid<int> squares{};  ///< A claimed one is not negative.
  const Ruling* ruling = nullptr;

  FOURCORNER_HD bool has_place(int x, int y) const {
    return kind != nullptr && *kind == places && squares(x / side, y / side) >= 0;
  }
  FOURCORNER_HD bool has_frequency(float fx, float fy) const {
    return kind != nullptr && *kind == frequencies && ruling->gain(fx, fy) < 0.5F;
  }
};

}  // namespace fourcorner::filter
