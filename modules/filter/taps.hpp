#pragma once

#include <vector>

#include "algo/basics.hpp"
#include "fourcorner/filters.hpp"

namespace fourcorner::filter {

/// A kernel's values, row by row, centred at half its size, rounded down.
struct Taps {
  algo::Extent size;
  std::vector<double> values;

  double sum() const;
  double magnitude() const;  ///< The sum of the absolute values.
  void normalise();
};

/// They sum to 1. A PsfFile must have been made into a Kernel.
Taps taps_of(const Psf& psf);
Taps taps_of(const Convolve& filter);

}  // namespace fourcorner::filter
