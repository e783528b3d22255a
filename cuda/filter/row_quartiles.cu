#include "algo/ordered_key.hpp"
#include "cuda/filter/executor.hpp"
#include "cuda/runtime/launch.cuh"

namespace fourcorner::gpu {
namespace {

constexpr int rows_per_block = 4;

// A warp takes a row, and finds its quartiles bit by bit from the top: a bit stays set if no more
// values than the quartile's rank lie below the key so far. Nothing is sorted or moved.
__global__ void find_quartiles(algo::Grid<float> values, filter::Quartiles* quartiles) {
  const int y = blockIdx.x * rows_per_block + threadIdx.y;
  if (y >= values.size.height) return;
  const float* const row = values.row(y);

  int count = 0;
  for (int x = threadIdx.x; x < values.size.width; x += warp_size) count += isnan(row[x]) ? 0 : 1;
  count = warp_sum(count);

  unsigned keys[3] = {};
  for (unsigned bit = 1U << 31; bit != 0 && count > 0; bit >>= 1) {
    float trials[3];
    int below[3] = {};
    for (int q = 0; q < 3; ++q) trials[q] = algo::from_ordered_key(keys[q] | bit);
    for (int x = threadIdx.x; x < values.size.width; x += warp_size) {
      const float value = row[x];
      for (int q = 0; q < 3; ++q) below[q] += value < trials[q] ? 1 : 0;
    }
    for (int q = 0; q < 3; ++q) {
      if (warp_sum(below[q]) <= filter::Quartiles::rank(q + 1, count)) keys[q] |= bit;
    }
  }
  if (threadIdx.x != 0) return;
  const auto value = [&](int q) { return count > 0 ? algo::from_ordered_key(keys[q]) : 0.F; };
  quartiles[y] = {value(0), value(1), value(2), count};
}

}  // namespace

void Executor::row_quartiles(algo::Grid<float> values, filter::Quartiles* quartiles) {
  launch(find_quartiles, algo::ceil_div(values.size.height, rows_per_block),
         dim3(warp_size, rows_per_block), stream_, values, quartiles);
}

}  // namespace fourcorner::gpu
