#pragma once

#include <cstring>

#include "algo/basics.hpp"

namespace fourcorner::algo {

/// Returns an integer that sorts as the float does, for selecting bit by bit.
FOURCORNER_HD std::uint32_t ordered_key(float value) {
  std::uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits >> 31 != 0 ? ~bits : bits | 0x80000000U;
}

FOURCORNER_HD float from_ordered_key(std::uint32_t key) {
  const std::uint32_t bits = key >> 31 != 0 ? key & 0x7fffffffU : ~key;
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

}  // namespace fourcorner::algo
