#pragma once

#include <omp.h>

#include <algorithm>
#include <cstddef>

namespace fourcorner::cpu {

/// How many threads are worth waking for this many pixels.
inline int threads_for(std::size_t pixels) {
  constexpr std::size_t pixels_per_thread = 32768;
  return static_cast<int>(
      std::min<std::size_t>(pixels / pixels_per_thread + 1, omp_get_max_threads()));
}

/// Calls `work(index, thread)` for each index, with `thread` below `threads`. It must not throw.
template <class Work>
void parallel_for(int count, int threads, Work work) {
  // Guided shares absorb a core that is busy decoding.
#pragma omp parallel for schedule(guided) num_threads(threads) firstprivate(work)
  for (int index = 0; index < count; ++index) work(index, omp_get_thread_num());
}

}  // namespace fourcorner::cpu
