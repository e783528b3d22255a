// Runs the jobs of filter/denoise/jobs.hpp. A thread keeps a whole block in its registers, and half
// a warp takes a cell.

#include "cuda/filter/executor.cuh"
#include "filter/denoise/jobs.hpp"

#define FOURCORNER_LANE_CODE __device__ __forceinline__
#define FOURCORNER_UNROLL_ON_GPU FOURCORNER_UNROLL

namespace fourcorner::filter::denoise::on_gpu {

using Values = float;
constexpr int columns_at_once = cell_side;
constexpr int cells_in_block = 8;
constexpr int shrink_threads = 64;

FOURCORNER_LANE_CODE float load(const float* from) { return __ldg(from); }
FOURCORNER_LANE_CODE void store(float value, float* to) { *to = value; }
/// It need not wait for the old value. No two threads of a launch add to the same place, so the
/// order is fixed.
FOURCORNER_LANE_CODE void add_to(float* sum, float value) { atomicAdd(sum, value); }
FOURCORNER_LANE_CODE float mul_add(float a, float b, float c) { return fmaf(a, b, c); }
using algo::quotient;
FOURCORNER_LANE_CODE float is_above(float a, float b) { return a > b ? 1 : 0; }
FOURCORNER_LANE_CODE int opaque(int value) { return value * blockDim.z; }
FOURCORNER_LANE_CODE int first_column() { return threadIdx.x; }
FOURCORNER_LANE_CODE float columns_from(int x) { return x; }
FOURCORNER_LANE_CODE float sum_across(float value) {
  const unsigned half = 0xffffU << (threadIdx.y % 2 * cell_side);
  FOURCORNER_UNROLL
  for (int other = cell_side / 2; other > 0; other /= 2)
    value += __shfl_xor_sync(half, value, other);
  return value;
}

#include "filter/denoise/dct.inl"
#include "filter/denoise/follow.inl"
#include "filter/denoise/shrink.inl"

using gpu::Gates;
using gpu::kernels::is_shut;

__global__ void __launch_bounds__(cell_side* cells_in_block)
    match_cells(Gates gates, const __grid_constant__ MatchCells job) {
  gpu::wait_for_kernel_before();
  const int index = blockIdx.x * cells_in_block + threadIdx.y;
  const Extent size = job.shifts.size;
  if (index < size.area() && !is_shut(gates))
    match_cell(job, index % size.width, index / size.width, blockIdx.y);
}

__global__ void __launch_bounds__(cell_side* cells_in_block)
    warp_tiles(Gates gates, const __grid_constant__ WarpTiles job) {
  gpu::wait_for_kernel_before();
  const int index = blockIdx.x * cells_in_block + threadIdx.y;
  const Extent size = job.tiles();
  if (index < size.area() && !is_shut(gates))
    warp_tile(job, index % size.width, index / size.width, blockIdx.y);
}

template <Shape Kind, bool IsGuided>
__global__ void __launch_bounds__(shrink_threads, IsGuided ? 6 : 8)
    shrink_blocks(Gates gates, const __grid_constant__ ShrinkBlocks job, Tiling tiling,
                  int first_layer) {
  gpu::wait_for_kernel_before();
  const int cell = blockIdx.x * shrink_threads + threadIdx.x;
  if (cell < job.pixels.cells && !is_shut(gates))
    shrink_block<Kind, IsGuided>(job, tiling, first_layer + blockIdx.z, blockIdx.y, cell);
}

template <class Job>
void run_on_cells(void (*kernel)(Gates, Job), Extent cells, const gpu::Stream& stream, Gates gates,
                  const Job& job) {
  gpu::launch_early(kernel, dim3(algo::ceil_div<unsigned>(cells.area(), cells_in_block), job.count),
                    dim3(cell_side, cells_in_block), stream, gates, job);
}

void run(const gpu::Stream& stream, Gates gates, const MatchCells& job) {
  run_on_cells(match_cells, job.shifts.size, stream, gates, job);
}

void run(const gpu::Stream& stream, Gates gates, const WarpTiles& job) {
  run_on_cells(warp_tiles, job.tiles(), stream, gates, job);
}

template <bool IsGuided>
constexpr std::array by_shape{
    shrink_blocks<Shape::square, IsGuided>, shrink_blocks<Shape::small, IsGuided>,
    shrink_blocks<Shape::wide, IsGuided>, shrink_blocks<Shape::tall, IsGuided>};

void run(const gpu::Stream& stream, Gates gates, const ShrinkBlocks& job,
         std::span<const Tiling> tilings) {
  const auto& kernels = job.guide != nullptr ? by_shape<true> : by_shape<false>;
  // Large layers go one at a time, so that each stays in the cache.
  const int at_once = job.pixels.area() < (1U << 20) ? job.layers : 1;
  for (int layer = 0; layer < job.layers; layer += at_once) {
    for (const Tiling tiling : tilings) {
      const dim3 blocks(algo::ceil_div<unsigned>(job.pixels.cells, shrink_threads),
                        tiling.blocks_in_cell(), at_once);
      gpu::launch_early(kernels[static_cast<int>(tiling.shape)], blocks, shrink_threads, stream,
                        gates, job, tiling, layer);
    }
  }
}

}  // namespace fourcorner::filter::denoise::on_gpu

namespace fourcorner::gpu {

template <class... Job>
void Executor::in_lanes(Job... job) {
  filter::denoise::on_gpu::run(stream_, gates_, job...);
}
template void Executor::in_lanes(filter::denoise::MatchCells);
template void Executor::in_lanes(filter::denoise::WarpTiles);
template void Executor::in_lanes(filter::denoise::ShrinkBlocks,
                                 std::span<const filter::denoise::Tiling>);

}  // namespace fourcorner::gpu
