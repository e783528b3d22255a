#pragma once

// What a frame's operators found. It lives in the executor's memory; report.hpp reads a copy.

#include <array>
#include <cstdint>

#include "algo/clipping.hpp"

namespace fourcorner::filter {

struct LogEntry {
  std::int16_t filter;  ///< Its place in the table.
  std::int16_t channel;
  std::array<float, 6> values;  ///< Only that filter's descriptor knows what they mean.
};

struct FilterLog {
  static constexpr int capacity = 704;
  int count;
  algo::ClipCounts clipped;
  LogEntry entries[capacity];
};

}  // namespace fourcorner::filter
