#pragma once

// These update values that the threads of one kernel or parallel loop share. They order nothing.

#include <atomic>

#include "algo/basics.hpp"

namespace fourcorner::algo {

/// Adds 1, and returns the value before.
FOURCORNER_HD int take_ticket(int& counter) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&counter, 1);
#else
  return std::atomic_ref(counter).fetch_add(1, std::memory_order_relaxed);
#endif
}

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
