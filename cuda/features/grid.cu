#include "cuda/features/corner_map.hpp"
#include "cuda/runtime/launch.cuh"

namespace fourcorner::gpu {
namespace {

constexpr int cells_per_block = 4;

struct Cell {
  int left, top, right, bottom;

  /// Calls `visit(first, word)` for the words of row y, with only this cell's bits. `first` is the
  /// column of the lowest.
  template <class Visit>
  __device__ void for_each_word(const CornerMap& map, int y, Visit visit) const {
    for (int first = left / 32 * 32; first < right && y < bottom; first += 32) {
      const unsigned own = ~0U << max(left - first, 0) & ~0U >> max(first + 32 - right, 0);
      visit(first, map.row_bits(y)[first / 32] & own);
    }
  }

  /// Calls `visit(score)` for this cell's corners in row y.
  template <class Visit>
  __device__ void for_each_in_row(const CornerMap& map, int y, Visit visit) const {
    for_each_word(map, y, [&](int first, unsigned word) {
      for (; word != 0; word &= word - 1) visit(int{map.score(first + __ffs(word) - 1, y)});
    });
  }

  __device__ int count_from(const CornerMap& map, int min_score) const {
    int count = 0;
    for (int y = top + threadIdx.x; y < bottom; y += warp_size) {
      for_each_in_row(map, y, [&](int score) { count += score >= min_score ? 1 : 0; });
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

  int all = 0;
  int strong = 0;
  int best = 0;
  for (int y = top + threadIdx.x; y < cell.bottom; y += warp_size) {
    cell.for_each_in_row(map, y, [&](int score) {
      ++all;
      strong += score >= threshold ? 1 : 0;
      best = max(best, score);
    });
  }
  all = warp_sum(all);
  strong = warp_sum(strong);
  const int competing = strong > 0 ? strong : all;
  const int keep = min(competing, grid.per_cell);
  if (keep == all) return;
  if (threadIdx.x == 0 && competing > keep) atomicAdd(dropped, competing - keep);

  int cut = 0;
  int ties_left = keep;
  if (keep == 1) {
    cut = best;
    for (int other = warp_size / 2; other > 0; other /= 2)
      cut = max(cut, __shfl_xor_sync(all_lanes, cut, other));
  } else {
    for (int bit = 128; bit != 0; bit >>= 1) {
      if (cell.count_from(map, cut | bit) >= keep) cut |= bit;
    }
    ties_left -= cell.count_from(map, cut + 1);
  }
  for (int first_row = top; first_row < cell.bottom; first_row += warp_size) {
    const int y = first_row + threadIdx.x;
    int ties = 0;
    cell.for_each_in_row(map, y, [&](int score) { ties += score == cut ? 1 : 0; });
    const int through_here = warp_inclusive_sum(ties);
    int ties_for_this_row = ties_left - (through_here - ties);
    ties_left -= __shfl_sync(all_lanes, through_here, warp_size - 1);
    cell.for_each_word(map, y, [&](int first, unsigned word) {
      unsigned lost = word;
      for (; word != 0; word &= word - 1) {
        const int score = map.score(first + __ffs(word) - 1, y);
        if (score > cut || (score == cut && ties_for_this_row-- > 0)) lost ^= word & -word;
      }
      if (lost == 0) return;
      atomicAnd(&map.row_bits(y)[first / 32], ~lost);
      atomicSub(&map.counts[y / tile_height * map.tiles.width + first / tile_width], __popc(lost));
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
