#include <cub/block/block_scan.cuh>

#include "cuda/filter/executor.cuh"
#include "cuda/motion/team.cuh"
#include "motion/frame_motion_impl.hpp"

namespace fourcorner::gpu {
namespace kernels {

constexpr int teams_per_block = 2;
constexpr int list_threads = 1024;

template <class Action>
__global__ void __launch_bounds__(teams_per_block* Team::width)
    for_each_patch(Gates gates, int count, const __grid_constant__ Action action) {
  wait_for_kernel_before();
  const int index = blockIdx.x * teams_per_block + threadIdx.y;
  if (index < count && !is_shut(gates)) action(index, Team{static_cast<int>(threadIdx.x)});
}

template <class Test>
__global__ void __launch_bounds__(list_threads)
    list_where(const std::uint32_t* count, int max_count, Test test, int* list, int* listed) {
  using BlockScan = cub::BlockScan<int, list_threads>;
  __shared__ typename BlockScan::TempStorage storage;
  wait_for_kernel_before();
  const int end = count != nullptr ? static_cast<int>(*count) : max_count;
  int before = 0;
  for (int first = 0; first < end; first += list_threads) {
    const int index = first + threadIdx.x;
    const int holds = index < end && test(index) ? 1 : 0;
    int place = 0;
    int added = 0;
    BlockScan(storage).ExclusiveSum(holds, place, added);
    if (holds != 0) list[before + place] = index;
    before += added;
    __syncthreads();
  }
  if (threadIdx.x == 0) *listed = before;
}

}  // namespace kernels

template <class Action>
void Executor::for_each_patch(int count, Action action) {
  launch_early(kernels::for_each_patch<Action>, algo::ceil_div(count, kernels::teams_per_block),
               dim3(Team::width, kernels::teams_per_block), stream_, gates_, count, action);
}

template <class Test>
void Executor::list_where(const std::uint32_t* count, int max_count, Test test, int* list,
                          int* listed) {
  launch_early(kernels::list_where<Test>, 1, kernels::list_threads, stream_, count, max_count, test,
               list, listed);
}

}  // namespace fourcorner::gpu

template class fourcorner::motion::FrameMotion<fourcorner::gpu::Executor>;
