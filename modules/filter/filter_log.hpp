#pragma once

// What a frame's operators found. It lives in the executor's memory; report.hpp reads a copy.

#include <array>
#include <cstdint>

#include "algo/clipping.hpp"

namespace fourcorner::filter {

/// How sure a filter is of a finding, and whether that is enough to act on.
struct Verdict {
  float confidence = 1;
  int is_applied = 1;
};

struct LogEntry {
  std::int16_t filter;  ///< Its place in the table.
  std::int16_t channel;
  Verdict verdict;
  std::array<float, 6> values;  ///< Only that filter's descriptor knows what they mean.
};

/// Sums over the samples that were filtered.
struct ChangeSums {
  double count = 0;
  double sum = 0;
  double squares = 0;
  double squared_change = 0;

  FOURCORNER_HD ChangeSums operator+(const ChangeSums& b) const {
    return {count + b.count, sum + b.sum, squares + b.squares, squared_change + b.squared_change};
  }
};

struct FilterLog {
  std::uint32_t count;
  std::uint32_t capacity;
  LogEntry* entries;
  algo::ClipCounts clipped;
  ChangeSums change;
  ChangeSums last_change;
};

}  // namespace fourcorner::filter
