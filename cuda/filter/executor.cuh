#pragma once

#include <cub/block/block_reduce.cuh>

#include "filter/executor.hpp"
#include "runtime/launch.cuh"

namespace fourcorner::gpu {
namespace kernels {

inline constexpr int reduce_threads = 256;

// A thread a point.
template <class Action>
__global__ void for_each(algo::Extent size, Action action) {
  const int2 point = thread_point();
  if (point.x < size.width && point.y < size.height) action(point.x, point.y);
}

// Each block adds up every gridDim.x-th row. There are no atomics, so the order of the additions,
// and with it the rounding, is the same on every run.
template <class Term, class Total>
__global__ void __launch_bounds__(reduce_threads)
    reduce(algo::Extent size, Term term, Total* totals) {
  using BlockReduce = cub::BlockReduce<Total, reduce_threads>;
  __shared__ typename BlockReduce::TempStorage storage;
  Total sum{};
  for (int y = blockIdx.x; y < size.height; y += gridDim.x) {
    for (int x = threadIdx.x; x < size.width; x += reduce_threads) sum = sum + term(x, y);
  }
  sum = BlockReduce(storage).Sum(sum);
  if (threadIdx.x == 0) totals[blockIdx.x] = sum;
}

template <class Total>
struct ReadPartial {
  const Total* partials;
  __device__ Total operator()(int x, int /*y*/) const { return partials[x]; }
};

}  // namespace kernels

template <class Action>
void Executor::for_each(algo::Extent size, Action action) {
  const dim3 threads(64, 4);
  launch(kernels::for_each<Action>, blocks_over(size, threads), threads, stream_, size, action);
}

template <class Term, class Total>
void Executor::reduce(algo::Extent size, Term term, Total* total) {
  constexpr int max_blocks = 1024;
  const int blocks = algo::lesser(size.height, max_blocks);
  partial_totals_.reserve(max_blocks * sizeof(Total));
  auto* const partials = reinterpret_cast<Total*>(partial_totals_.data());
  using Partial = kernels::ReadPartial<Total>;
  launch(kernels::reduce<Term, Total>, blocks, kernels::reduce_threads, stream_, size, term,
         partials);
  launch(kernels::reduce<Partial, Total>, 1, kernels::reduce_threads, stream_,
         algo::Extent{blocks, 1}, Partial{partials}, total);
}

}  // namespace fourcorner::gpu
