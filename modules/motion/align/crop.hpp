#pragma once

#include "motion/affine.hpp"

namespace fourcorner::motion {

/// A steadied frame shows the middle of the picture, this many times as large.
FOURCORNER_HD Affine zoom_into(algo::Extent size, double zoom) {
  return Affine::zoom(1 / zoom).about(middle_of(size));
}

/// Returns the share of `correction`, up to 1, that keeps the zoomed picture inside the frame.
FOURCORNER_HD double share_that_fits(const Affine& correction, algo::Extent size, double zoom) {
  const Point<double> middle = middle_of(size);
  double share = 1;
  for (int corner = 0; corner < 4; ++corner) {
    const Point<double> out =
        Point<double>{corner % 2 == 0 ? -middle.x : middle.x, corner < 2 ? -middle.y : middle.y} *
        (1 / zoom);
    const Point<double> move = correction(middle + out) - (middle + out);
    const auto limit = [&](double from, double by, double edge) {
      if (std::abs(from + by * share) > edge) share = (std::copysign(edge, by) - from) / by;
    };
    limit(out.x, move.x, middle.x);
    limit(out.y, move.y, middle.y);
  }
  return share;
}

}  // namespace fourcorner::motion
