#pragma once

#include <omp.h>

#include <algorithm>
#include <cstddef>

#include "core/stop_scope.hpp"

namespace fourcorner::cpu {

/// A thread sets this to the number of cores if its OpenMP limit is only its present share of them.
inline thread_local int whole_team = 0;

/// Returns how many threads are worth waking for this many pixels. Plans keep scratch memory for
/// that many, so it must not depend on how busy the cores are just now.
inline int threads_for(std::size_t pixels) {
  constexpr std::size_t pixels_per_thread = 32768;
  return static_cast<int>(std::min<std::size_t>(pixels / pixels_per_thread + 1,
                                                std::max(omp_get_max_threads(), whole_team)));
}

/// Calls `work(index, thread)` for each index, with `thread` below `threads`. It must not throw.
template <class Work>
void parallel_for(int count, int threads, Work work) {
  // No exception may leave a parallel region, so only the outermost loop can stop.
  const std::stop_token stop = omp_get_level() == 0 ? StopScope::token() : std::stop_token();
  threads = std::min(threads, omp_get_max_threads());
  // Guided shares absorb a core that is busy decoding.
#pragma omp parallel for schedule(guided) num_threads(threads) firstprivate(work)
  for (int index = 0; index < count; ++index) {
    if (!stop.stop_requested()) work(index, omp_get_thread_num());
  }
  if (stop.stop_requested()) StopScope::check();
}

}  // namespace fourcorner::cpu
