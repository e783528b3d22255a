#pragma once

#include <cub/block/block_reduce.cuh>

#include "cuda/filter/executor.hpp"
#include "cuda/runtime/launch.cuh"

namespace fourcorner::gpu {
namespace kernels {

inline constexpr int reduce_threads = 256;

__device__ inline bool is_shut(const Gates& gates) {
  bool shut = false;
#pragma unroll
  for (const int* flag : gates.flags) shut = shut || (flag != nullptr && *flag == 0);
  return shut;
}

// A thread takes a point in each of `rows` rows.
template <class Action>
__global__ void for_each(Gates gates, algo::Extent size, int rows, Action action) {
  wait_for_kernel_before();
  if (is_shut(gates)) return;
  const int x = thread_point().x;
  const int top = blockIdx.x * blockDim.y * rows + threadIdx.y;
  const int end = min(top + rows * static_cast<int>(blockDim.y), size.height);
  if (x >= size.width) return;
#pragma unroll 1
  for (int y = top; y < end; y += blockDim.y) action(x, y);
}

/// A term that names its `Whole` is added up in its own, cheaper type within a block.
template <class Term>
concept HasWhole = requires {
  typename Term::Whole;
};
template <class Term, class Total>
using PartOf = std::conditional_t<HasWhole<Term>, Term, Total>;

template <class Total>
struct Sums {
  const int* count;
  int max_count;
  Total* partials;  ///< Each sum has gridDim.y of them.
  int* finished_blocks;
  Total* totals;
};

// A column of blocks works on each sum, and each of them adds up every gridDim.y-th row. The last
// to finish adds up their results by position, so the rounding is the same on every run.
template <class Term, class Total, class Then>
__global__ void __launch_bounds__(reduce_threads)
    reduce(Gates gates, algo::Extent size, Term term, Sums<Total> sums, Then then) {
  using BlockReduce = cub::BlockReduce<Total, reduce_threads>;
  using Part = PartOf<decltype(term(0, 0, 0)), Total>;
  using PartReduce = cub::BlockReduce<Part, reduce_threads>;
  __shared__ typename BlockReduce::TempStorage storage;
  __shared__ typename PartReduce::TempStorage part_storage;
  wait_for_kernel_before();
  if (is_shut(gates)) return;
  const int count = sums.count != nullptr ? *sums.count : sums.max_count;
  const int blocks = gridDim.y;
  for (int item = blockIdx.x; item < count; item += gridDim.x) {
    Part part{};
    for (int y = blockIdx.y; y < size.height; y += blocks) {
      for (int x = threadIdx.x; x < size.width; x += reduce_threads) part = part + term(item, x, y);
    }
    part = PartReduce(part_storage).Sum(part);
    Total sum{};
    if (threadIdx.x == 0) sum = static_cast<Total>(part);
    if (blocks > 1) {
      Total* const partials = sums.partials + item * blocks;
      bool is_last = false;
      if (threadIdx.x == 0) {
        partials[blockIdx.y] = sum;
        __threadfence();
        is_last = atomicAdd(sums.finished_blocks + item, 1) == blocks - 1;
      }
      if (__syncthreads_or(is_last) == 0) continue;
      __threadfence();
      sum = {};
      for (int i = threadIdx.x; i < blocks; i += reduce_threads) sum = sum + partials[i];
      sum = BlockReduce(storage).Sum(sum);
    }
    if (threadIdx.x == 0) {
      sums.finished_blocks[item] = 0;
      sums.totals[item] = sum;
      then(item);
    }
    __syncthreads();
  }
}

template <class Function>
struct OnlyItem {
  Function function;
  template <class... Point>
  __device__ auto operator()(int /*item*/, Point... point) const {
    return function(point...);
  }
};

}  // namespace kernels

template <class Action>
void Executor::for_each(algo::Extent size, Action action) {
  const dim3 threads(64, 4);
  // Starting a block costs as much as a light kernel's work in it, so a few waves of them must do.
  const int rows = static_cast<int>(algo::clamp<std::size_t>(size.area() >> 19, 1, 8));
  launch_early(kernels::for_each<Action>,
               blocks_over({size.width, algo::ceil_div(size.height, rows)}, threads), threads,
               stream_, gates_, size, rows, action);
}

template <class Term, class Total, class Then>
void Executor::reduce(algo::Extent size, Term term, Total* total, Then then) {
  reduce_each(nullptr, 1, size, kernels::OnlyItem<Term>{term}, total,
              kernels::OnlyItem<Then>{then});
}

template <class Term, class Total, class Then>
void Executor::reduce_each(const int* count, int max_count, algo::Extent size, Term term,
                           Total* totals, Then then) {
  // A large GPU holds about this many blocks at once.
  constexpr int wave = 1056;
  const int max_blocks = max_count == 1 ? 1024 : algo::clamp(size.height, 1, 160);
  const int blocks =
      algo::ceil_div(size.height, algo::greater(algo::ceil_div(size.height, max_blocks), 1));
  partial_totals_.reserve(sizeof(Total) * max_blocks * max_count);
  if (finished_blocks_.size() < static_cast<std::size_t>(max_count))
    finished_blocks_ = upload(std::vector<int>(max_count));
  const kernels::Sums<Total> sums{count, max_count,
                                  reinterpret_cast<Total*>(partial_totals_.data()),
                                  finished_blocks_.data(), totals};
  launch_early(kernels::reduce<Term, Total, Then>,
               dim3(algo::clamp(wave / blocks, 1, max_count), blocks), kernels::reduce_threads,
               stream_, gates_, size, term, sums, then);
}

}  // namespace fourcorner::gpu
