#pragma once

// These update values that the threads of one kernel or parallel loop share. They order nothing.

#include <atomic>

#include "algo/basics.hpp"

namespace fourcorner::algo {

/// Returns the value before.
FOURCORNER_HD int add_to(int& counter, int added) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&counter, added);
#else
  return std::atomic_ref(counter).fetch_add(added, std::memory_order_relaxed);
#endif
}

FOURCORNER_HD int take_ticket(int& counter) { return add_to(counter, 1); }

FOURCORNER_HD void raise_to(int& value, int least) {
#ifdef __CUDA_ARCH__
  atomicMax(&value, least);
#else
  const std::atomic_ref shared(value);
  for (int seen = shared.load(std::memory_order_relaxed);
       seen < least && !shared.compare_exchange_weak(seen, least, std::memory_order_relaxed);) {
  }
#endif
}

}  // namespace fourcorner::algo
