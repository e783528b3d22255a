#pragma once

#include "algo/fill_values.hpp"

namespace fourcorner::algo {

/// Which of a volume's samples are not data.
struct VolumeHoles {
  bool by_nan;
  float value;  ///< It is NaN if no value marks a hole.
  bool by_fill = false;

  FOURCORNER_HD bool operator()(float sample) const {
    return std::isnan(sample) ? by_nan : sample == value || (by_fill && is_fill_value(sample));
  }
};

/// Draws a straight line across each run of holes. Returns false if the row is all holes.
FOURCORNER_HD bool bridge_row(float* row, int length, VolumeHoles is_hole) {
  for (int first = 0, end = 0; first < length; first = end + 1) {
    for (end = first; end < length && is_hole(row[end]);) ++end;
    if (first == 0 && end == length) return false;
    for (int x = first; x < end; ++x) {
      row[x] = mix(row[first > 0 ? first - 1 : end], row[end < length ? end : first - 1],
                   static_cast<float>(x - first + 1) / static_cast<float>(end - first + 1));
    }
  }
  return true;
}

}  // namespace fourcorner::algo
