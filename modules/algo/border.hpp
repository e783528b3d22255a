#pragma once

#include "algo/basics.hpp"
#include "fourcorner/options.hpp"

namespace fourcorner::algo {

inline constexpr int outside = -1;

/// Returns which of `length` samples is at `position` of the extended line; `outside` means zero.
FOURCORNER_HD int extended_index(int position, int length, Border border) {
  if (position >= 0 && position < length) return position;
  switch (border) {
    case Border::reflect: {
      const int folded = modulo(position, 2 * length);
      return folded < length ? folded : 2 * length - 1 - folded;
    }
    case Border::replicate: return position < 0 ? 0 : length - 1;
    case Border::wrap: return modulo(position, length);
    default: return outside;
  }
}

/// A padded line starts with the image. The transform is circular, so the second half of the
/// margin lies before the image:
///
///     | 0 1 2 ... length-1 | length length+1 ... | ... -2 -1 |
FOURCORNER_HD int padded_position(int index, int length, int padded_length) {
  return index < length + (padded_length - length) / 2 ? index : index - padded_length;
}

FOURCORNER_HD int padded_source(int index, int length, int padded_length, Border border) {
  return extended_index(padded_position(index, length, padded_length), length, border);
}

/// How an image is extended to the size of its transform.
struct Padding {
  Extent image{};
  Extent padded{};
  Border border = Border::reflect;

  FOURCORNER_HD int source_x(int x) const {
    return padded_source(x, image.width, padded.width, border);
  }
  FOURCORNER_HD int source_y(int y) const {
    return padded_source(y, image.height, padded.height, border);
  }
};

}  // namespace fourcorner::algo
