#include "cuda/features/kernels.hpp"
#include "cuda/runtime/launch.cuh"

namespace fourcorner::gpu {
namespace {

constexpr int warps_per_block = 8;
constexpr int queries_per_warp = 2;

// A warp takes two descriptors, and its lanes share out the other side's, so each load serves two
// distances. The second row of blocks does the same with the sides swapped, for the cross-check.
__global__ void find_nearest(DescriptorList queries, DescriptorList others,
                             algo::NearestTwo* nearest) {
  const bool swapped = blockIdx.y == 1;
  const DescriptorList ours = swapped ? others : queries;
  const DescriptorList theirs = swapped ? queries : others;
  const int first = (blockIdx.x * warps_per_block + threadIdx.y) * queries_per_warp;
  const int our_count = *ours.count;
  const int their_count = *theirs.count;
  if (first >= our_count) return;

  algo::Descriptor mine[queries_per_warp];
  algo::NearestTwo best[queries_per_warp];
#pragma unroll
  for (int q = 0; q < queries_per_warp; ++q) mine[q] = ours.items[min(first + q, our_count - 1)];
#pragma unroll 2
  for (int index = threadIdx.x; index < their_count; index += warp_size) {
    const algo::Descriptor other = theirs.items[index];
#pragma unroll
    for (int q = 0; q < queries_per_warp; ++q) {
      int distance = 0;
#pragma unroll
      for (int word = 0; word < 8; ++word)
        distance += __popc(mine[q].words[word] ^ other.words[word]);
      best[q].add(algo::match_key(distance, index));
    }
  }
#pragma unroll
  for (int q = 0; q < queries_per_warp; ++q) {
    for (int lanes = warp_size / 2; lanes > 0; lanes /= 2) {
      const algo::NearestTwo before = best[q];
      best[q].add(__shfl_xor_sync(all_lanes, before.first, lanes));
      best[q].add(__shfl_xor_sync(all_lanes, before.second, lanes));
    }
    if (threadIdx.x == 0 && first + q < our_count)
      nearest[(swapped ? queries.capacity : 0) + first + q] = best[q];
  }
}

// Each thread takes one query.
__global__ void accept_matches(DescriptorList queries, algo::MatchRule rule,
                               const algo::NearestTwo* nearest, algo::MatchKey* matches) {
  const int query = blockIdx.x * blockDim.x + threadIdx.x;
  if (query < *queries.count)
    matches[query] = rule.accept(query, nearest[query], nearest + queries.capacity);
}

}  // namespace

void match_descriptors(DescriptorList queries, DescriptorList others, algo::MatchRule rule,
                       algo::NearestTwo* scratch, algo::MatchKey* matches, const Stream& stream) {
  const int longest = algo::greater(queries.capacity, others.capacity);
  launch(
      find_nearest,
      dim3(algo::ceil_div(longest, warps_per_block * queries_per_warp), rule.cross_check ? 2 : 1),
      dim3(warp_size, warps_per_block), stream, queries, others, scratch);
  launch(accept_matches, algo::ceil_div(queries.capacity, 256), 256, stream, queries, rule, scratch,
         matches);
}

}  // namespace fourcorner::gpu
