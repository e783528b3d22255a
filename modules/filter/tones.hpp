#pragma once

#include <vector>

#include "filter/operator.hpp"
#include "fourcorner/frame.hpp"

namespace fourcorner::filter {

/// `log` must be in host memory.
inline std::vector<Tone> tones_of(const ToneLog& log) {
  std::vector<Tone> tones;
  tones.reserve(log.count);
  for (int i = 0; i < log.count; ++i) {
    const ToneLog::Entry& entry = log.entries[i];
    tones.push_back({entry.fx, entry.fy, entry.amplitude, entry.channel});
  }
  return tones;
}

}  // namespace fourcorner::filter
