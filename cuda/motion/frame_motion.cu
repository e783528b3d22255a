#include <cub/block/block_scan.cuh>

#include "cuda/filter/executor.cuh"
#include "motion/frame_motion_impl.hpp"
#include "motion/patch.hpp"

namespace fourcorner::gpu {

struct Strip : motion::OneSample<float> {};

/// A warp that takes a patch two rows at a time; motion/patch.hpp has the contract.
struct Team {
  static constexpr int width = 32;
  static constexpr int steps = motion::patch_side * motion::patch_side / width;
  using Values = float;

  __device__ int column() const { return lane % motion::patch_side; }
  __device__ int row(int step) const { return 2 * step + lane / motion::patch_side; }
  __device__ float x(int /*step*/) const { return column() - motion::patch_reach; }
  __device__ float y(int step) const { return row(step) - motion::patch_reach; }

  __device__ float load(const float* corner, std::ptrdiff_t stride, int step) const {
    return corner[row(step) * stride + column()];
  }

  __device__ float sample(const float* origin, std::ptrdiff_t stride, float x, float y) const {
    const int left = static_cast<int>(x);
    const int top = static_cast<int>(y);
    const float* const at = origin + top * stride + left;
    return algo::mix(algo::mix(at[0], at[1], x - left),
                     algo::mix(at[stride], at[stride + 1], x - left), y - top);
  }

  __device__ float sum(float value) const {
    FOURCORNER_UNROLL
    for (int other = width / 2; other > 0; other /= 2) value += __shfl_xor_sync(~0U, value, other);
    return value;
  }

  template <class Action>
  __device__ void share(int count, Action action) const {
    __syncwarp();
    for (int i = lane; i < count; i += width) action(i);
    __syncwarp();
  }

  int lane;
};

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
  // The time goes in waiting for loads, so each thread has several under way.
  constexpr int each = 8;
  using BlockScan = cub::BlockScan<int, list_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename BlockScan::TempStorage storage;
  wait_for_kernel_before();
  const int end = count != nullptr ? static_cast<int>(*count) : max_count;
  int before = 0;
  for (int start = 0; start < end; start += each * list_threads) {
    const int first = start + each * threadIdx.x;
    int holds[each];
#pragma unroll
    for (int i = 0; i < each; ++i) holds[i] = test(min(first + i, end - 1)) && first + i < end;
    int places[each];
    int added = 0;
    BlockScan(storage).ExclusiveSum(holds, places, added);
#pragma unroll
    for (int i = 0; i < each; ++i) {
      if (holds[i] != 0) list[before + places[i]] = first + i;
    }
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
