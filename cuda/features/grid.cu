#include "cuda/features/corner_map.hpp"
#include "cuda/runtime/launch.cuh"

namespace fourcorner::gpu {
namespace {

constexpr int cells_per_block = 4;

struct Cell {
  int left, top, right, bottom;

  /// Calls `visit(x, score)` for this cell's corners in row y, from left to right.
  template <class Visit>
  __device__ void for_each_in_row(const CornerMap& map, int y, Visit visit) const {
    for (int first = left / 32 * 32; first < right && y < bottom; first += 32) {
      for (unsigned word = map.row_bits(y)[first / 32]; word != 0; word &= word - 1) {
        const int x = first + __ffs(word) - 1;
        if (x >= left && x < right) visit(x, static_cast<int>(map.score(x, y)));
      }
    }
  }

  __device__ int count_from(const CornerMap& map, int min_score) const {
    int count = 0;
    for (int y = top + threadIdx.x; y < bottom; y += warp_size) {
      for_each_in_row(map, y, [&](int /*x*/, int score) { count += score >= min_score ? 1 : 0; });
    }
    return warp_sum(count);
  }
};

// A warp takes a cell, with a lane for each row. It finds the weakest score to keep bit by bit,
// and then clears the rest. Cells share words of the map, but each looks only at its own bits.
__global__ void thin_cells(CornerMap map, algo::Extent image, GridOptions grid, int threshold,
                           std::uint32_t* dropped) {
  const int columns = algo::ceil_div(image.width, grid.cell);
  const int index = blockIdx.x * cells_per_block + threadIdx.y;
  if (index / columns >= algo::ceil_div(image.height, grid.cell)) return;
  const int left = index % columns * grid.cell;
  const int top = index / columns * grid.cell;
  const Cell cell{left, top, min(left + grid.cell, image.width),
                  min(top + grid.cell, image.height)};

  const int all = cell.count_from(map, 0);
  if (all <= 1) return;
  const int strong = cell.count_from(map, threshold);
  const int competing = strong > 0 ? strong : all;
  const int keep = min(competing, grid.per_cell);
  if (keep == all) return;
  if (threadIdx.x == 0 && competing > keep) atomicAdd(dropped, competing - keep);

  int cut = 0;
  for (int bit = 128; bit != 0; bit >>= 1) {
    if (cell.count_from(map, cut | bit) >= keep) cut |= bit;
  }
  int ties_left = keep - cell.count_from(map, cut + 1);
  for (int first_row = top; first_row < cell.bottom; first_row += warp_size) {
    const int y = first_row + threadIdx.x;
    int ties = 0;
    cell.for_each_in_row(map, y, [&](int /*x*/, int score) { ties += score == cut ? 1 : 0; });
    const int through_here = warp_inclusive_sum(ties);
    int ties_for_this_row = ties_left - (through_here - ties);
    ties_left -= __shfl_sync(all_lanes, through_here, warp_size - 1);
    cell.for_each_in_row(map, y, [&](int x, int score) {
      if (score > cut || (score == cut && ties_for_this_row-- > 0)) return;
      atomicAnd(&map.row_bits(y)[x / 32], ~(1U << (x % 32)));
      atomicSub(&map.counts[y / tile_height * map.tiles.width + x / tile_width], 1U);
    });
  }
}

}  // namespace

void thin_by_grid(const CornerMap& map, algo::Extent image, GridOptions grid, int threshold,
                  std::uint32_t* dropped, const Stream& stream) {
  const int cells =
      algo::ceil_div(image.width, grid.cell) * algo::ceil_div(image.height, grid.cell);
  launch(thin_cells, algo::ceil_div(cells, cells_per_block), dim3(warp_size, cells_per_block),
         stream, map, image, grid, threshold, dropped);
}

}  // namespace fourcorner::gpu
