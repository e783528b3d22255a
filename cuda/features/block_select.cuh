#pragma once

// One block keeps the strongest items of a list, in their order. CUB's device-wide selections need
// the list's length on the host, and here only the device knows it.

#include <cub/block/block_scan.cuh>

#include "cuda/runtime/launch.cuh"

namespace fourcorner::gpu {

inline constexpr int select_threads = 1024;

/// Keys above `key` are kept, and so are the first `ties` that equal it.
struct Cut {
  unsigned key;
  int ties;
};

/// All threads of the block make each call.
class BlockSelect {
  using Scan = cub::BlockScan<int, select_threads, cub::BLOCK_SCAN_WARP_SCANS>;

 public:
  struct Storage {
    Scan::TempStorage scan;
    int histogram[256];
    Cut cut;
  };

  __device__ explicit BlockSelect(Storage& storage) : storage_(storage) {}

  /// Narrows the key down a byte at a time, from the top.
  template <class KeyOf>
  __device__ Cut find_cut(int count, int keep, int key_bytes, KeyOf key_of) {
    if (count <= keep) return {0, count};
    if (keep == 0) return {0xffffffffU, 0};
    Cut cut{0, keep};
    for (int shift = 8 * (key_bytes - 1); shift >= 0; shift -= 8) {
      if (threadIdx.x < 256) storage_.histogram[threadIdx.x] = 0;
      __syncthreads();
      for (int i = threadIdx.x; i < count; i += select_threads) {
        const unsigned high_bytes = key_of(i) >> shift;
        if (high_bytes >> 8 == cut.key) atomicAdd(&storage_.histogram[high_bytes & 255], 1);
      }
      __syncthreads();
      const int here = threadIdx.x < 256 ? storage_.histogram[255 - threadIdx.x] : 0;
      int above = 0;
      Scan(storage_.scan).ExclusiveSum(here, above);
      if (above < cut.ties && cut.ties <= above + here)
        storage_.cut = {cut.key << 8 | (255 - threadIdx.x), cut.ties - above};
      __syncthreads();
      cut = storage_.cut;
    }
    return cut;
  }

  /// Calls `emit(index, place)` for each item that is kept, and returns their number.
  template <class KeyOf, class Emit>
  __device__ int compact(int count, Cut cut, KeyOf key_of, Emit emit) {
    constexpr int items = 8;
    // One scan counts both kinds: items above the cut in the low half, and ties in the high half.
    constexpr int one_tie = 1 << 16;
    int above = 0;
    int ties = 0;
    for (int start = 0; start < count; start += items * select_threads) {
      const int first = start + items * threadIdx.x;
      int kinds[items];
      int before[items];
#pragma unroll
      for (int i = 0; i < items; ++i) {
        const unsigned key = first + i < count ? key_of(first + i) : 0;
        kinds[i] = first + i >= count || key < cut.key ? 0 : key == cut.key ? one_tie : 1;
      }
      int total = 0;
      Scan(storage_.scan).ExclusiveSum(kinds, before, total);
#pragma unroll
      for (int i = 0; i < items; ++i) {
        const int ties_before = ties + before[i] / one_tie;
        if (kinds[i] == 1 || (kinds[i] == one_tie && ties_before < cut.ties)) {
          emit(first + i, above + before[i] % one_tie + min(ties_before, cut.ties));
        }
      }
      above += total % one_tie;
      ties += total / one_tie;
      __syncthreads();
    }
    return above + min(ties, cut.ties);
  }

 private:
  Storage& storage_;
};

}  // namespace fourcorner::gpu
