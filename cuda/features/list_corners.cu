#include "cuda/features/corner_map.hpp"
#include "cuda/runtime/launch.cuh"

namespace fourcorner::gpu {
namespace {

// A block lists one row of tiles, with a warp for each row of pixels and a lane for each word of
// bits. A corner's place in the list is the sum of the tile counts above, the rows above in this
// block and the bits to its left, so the order needs neither a sort nor atomics.
__global__ void __launch_bounds__(tile_height* warp_size)
    list_band(CornerMap map, algo::Corner* corners, std::uint32_t* count) {
  __shared__ int in_row[tile_height];
  __shared__ int in_bands_above[tile_height];
  const int lane = threadIdx.x % warp_size;
  const int row = threadIdx.x / warp_size;
  const int y = blockIdx.x * tile_height + row;
  const std::uint32_t* const bits = map.row_bits(y);

  int above = 0;
  for (int i = threadIdx.x; i < blockIdx.x * map.tiles.width; i += blockDim.x) {
    above += map.counts[i];
  }
  int here = 0;
  for (int i = lane; i < map.row_words(); i += warp_size) here += __popc(bits[i]);
  above = warp_sum(above);
  here = warp_sum(here);
  if (lane == 0) {
    in_bands_above[row] = above;
    in_row[row] = here;
  }
  __syncthreads();

  static_assert(tile_height == warp_size);
  int start = warp_sum(in_bands_above[lane] + (lane < row ? in_row[lane] : 0));
  if (blockIdx.x == gridDim.x - 1 && threadIdx.x == blockDim.x - 1) *count = start + here;
  if (here == 0) return;

  for (int first = 0; first < map.row_words(); first += warp_size) {
    const int index = first + lane;
    unsigned word = index < map.row_words() ? bits[index] : 0;
    const int through_here = warp_inclusive_sum(__popc(word));
    for (int next = start + through_here - __popc(word); word != 0; word &= word - 1) {
      const int x = 32 * index + __ffs(word) - 1;
      corners[next++] = algo::Corner::at(x, y, __ldg(&map.score(x, y)));
    }
    start += __shfl_sync(all_lanes, through_here, warp_size - 1);
  }
}

}  // namespace

void list_corners(const CornerMap& map, algo::Corner* corners, std::uint32_t* count,
                  const Stream& stream) {
  launch(list_band, map.tiles.height, tile_height * warp_size, stream, map, corners, count);
}

}  // namespace fourcorner::gpu
