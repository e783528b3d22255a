// FAST with suppression, a block to a tile. Most pixels are plainly no corner, so a cheap test on
// four pixels at a time picks the candidates, and packs them into a list: the full score then runs
// in full warps, however the corners are scattered.
//
// Suppression needs scores one pixel outside the tile, and those need pixels three further out:
//
//     +--------------------------+  pixels and scores in shared memory: 144 x 40
//     |  +--------------------+  |
//     |8 |   tile: 128 x 32   | 8|  4 rows above and below; 8 columns keep the loads aligned
//     |  +--------------------+  |
//     +--------------------------+

#include <cuda_fp16.h>

#include "cuda/features/corner_map.hpp"
#include "cuda/runtime/launch.cuh"

namespace fourcorner::gpu {
namespace {

#include "algo/fast_score.inl"

constexpr int threads = 256;
constexpr int apron_x = 8;
constexpr int apron_y = 4;
constexpr int pitch = tile_width + 2 * apron_x;
constexpr int pitch_words = pitch / 4;
constexpr int rows = tile_height + 2 * apron_y;
constexpr int first_tested_word = (apron_y - 1) * pitch_words;
constexpr int tested_words = (tile_height + 2) * pitch_words;

struct Shared {
  alignas(16) std::uint8_t pixels[rows * pitch];
  alignas(16) std::uint8_t scores[rows * pitch];  ///< Each is raised by 1, so 0 means no corner.
  std::uint16_t candidates[4 * tested_words];
  std::uint32_t bits[tile_height * tile_words];
  int candidate_count;
};

/// Minima and maxima of the two 16-bit halves of a word, each of which holds 0 to 255.
struct Halves {
#if __CUDA_ARCH__ >= 900
  static __device__ unsigned low(unsigned a, unsigned b) { return __vminu2(a, b); }
  static __device__ unsigned high(unsigned a, unsigned b) { return __vmaxu2(a, b); }
  static __device__ unsigned low(unsigned a, unsigned b, unsigned c) {
    return __vimin3_u16x2(a, b, c);
  }
  static __device__ unsigned high(unsigned a, unsigned b, unsigned c) {
    return __vimax3_u16x2(a, b, c);
  }
#else
  // Earlier cards have no integer instruction for this. Read as half floats, these values are
  // subnormal, so they keep their order and their differences are exact.
  static __device__ __half2 as_halves(unsigned a) { return reinterpret_cast<__half2&>(a); }
  static __device__ unsigned as_word(__half2 a) { return reinterpret_cast<unsigned&>(a); }
#if __CUDA_ARCH__ >= 800
  static __device__ unsigned low(unsigned a, unsigned b) {
    return as_word(__hmin2(as_halves(a), as_halves(b)));
  }
  static __device__ unsigned high(unsigned a, unsigned b) {
    return as_word(__hmax2(as_halves(a), as_halves(b)));
  }
#else
  static __device__ unsigned excess(unsigned a, unsigned b) {
    return as_word(__hsub2_sat(as_halves(a), as_halves(b)));
  }
  static __device__ unsigned low(unsigned a, unsigned b) { return a - excess(a, b); }
  static __device__ unsigned high(unsigned a, unsigned b) { return b + excess(a, b); }
#endif
  static __device__ unsigned low(unsigned a, unsigned b, unsigned c) { return low(low(a, b), c); }
  static __device__ unsigned high(unsigned a, unsigned b, unsigned c) {
    return high(high(a, b), c);
  }
#endif
};

/// Packs a pixel below its negative, so that one pass scores both bright and dark arcs.
__device__ unsigned with_negative(unsigned pixel) { return pixel * 0xffff0001U + 0x00ff0000U; }

/// Returns the contrast of the best arc, which is one more than the response.
template <int Arc>
__device__ int contrast_at(const std::uint8_t* centre) {
  unsigned ring[algo::ring_size];
#pragma unroll
  for (int k = 0; k < algo::ring_size; ++k) {
    ring[k] = with_negative(centre[algo::ring_offset(k, pitch)]);
  }
  const unsigned best = best_arc<Arc, Halves>(ring);
  const int value = *centre;
  return max(static_cast<int>(best & 0xffffU) - value, static_cast<int>(best >> 16) - 255 + value);
}

__device__ void load_tile(Shared& shared, algo::Plane<std::uint8_t> grey, int left, int top) {
  constexpr int row_chunks = pitch / sizeof(uint2);
#pragma unroll
  for (int start = 0; start < rows * row_chunks; start += threads) {
    const int i = start + threadIdx.x;
    if (i >= rows * row_chunks) break;
    const int x = left - apron_x + i % row_chunks * 8;
    const int y = top - apron_y + i / row_chunks;
    const bool inside = x >= 0 && x < grey.size.width && y >= 0 && y < grey.size.height;
    reinterpret_cast<uint2*>(shared.pixels)[i] =
        inside ? __ldg(reinterpret_cast<const uint2*>(grey.row(y) + x)) : uint2{};
    reinterpret_cast<uint2*>(shared.scores)[i] = uint2{};
  }
  if (threadIdx.x < tile_height * tile_words) shared.bits[threadIdx.x] = 0;
  if (threadIdx.x == 0) shared.candidate_count = 0;
}

/// Sets the top bit of each of four pixels that might be a corner. Any arc holds one of the top and
/// bottom ring pixels, and one of the left and right ones.
__device__ unsigned might_be_corners(const unsigned* word, unsigned carry_above_threshold) {
  const unsigned centre = *word;
  const auto differs = [&](unsigned other) {
    const unsigned difference = __vabsdiffu4(centre, other);
    // A carry between bytes can only let one more pixel through.
    return (difference + carry_above_threshold) | difference;
  };
  const unsigned vertical = differs(word[-3 * pitch_words]) | differs(word[3 * pitch_words]);
  const unsigned horizontal = differs(__byte_perm(word[-1], centre, 0x4321)) |
                              differs(__byte_perm(centre, word[1], 0x6543));
  return vertical & horizontal & 0x80808080U;
}

__device__ void list_candidates(Shared& shared, int threshold) {
  const unsigned carry = 0x01010101U * (127 - min(threshold, 127));
  const int first_word = first_tested_word + threadIdx.x;
  const unsigned* const words = reinterpret_cast<const unsigned*>(shared.pixels) + first_word;
  // Bit 8 * byte + round stands for that byte of this thread's word in that round.
  unsigned found = 0;
  static_assert(tested_words <= 8 * threads);
#pragma unroll
  for (int round = 0; round * threads < tested_words; ++round) {
    if (round * threads + threadIdx.x < tested_words) {
      found |= might_be_corners(words + round * threads, carry) >> (7 - round);
    }
  }

  const int through_here = warp_inclusive_sum(__popc(found));
  int warp_start = 0;
  if (threadIdx.x % warp_size == warp_size - 1) {
    warp_start = atomicAdd(&shared.candidate_count, through_here);
  }
  int next = __shfl_sync(all_lanes, warp_start, warp_size - 1) + through_here;
  while (found != 0) {
    const int bit = 31 - __clz(found);
    found ^= 1U << bit;
    shared.candidates[--next] = 4 * (first_word + bit % 8 * threads) + bit / 8;
  }
}

__device__ bool beats_neighbours(const std::uint8_t* score, bool keep_ties) {
  const int earlier = max(max(score[-pitch - 1], score[-pitch]), max(score[-pitch + 1], score[-1]));
  const int later = max(max(score[pitch - 1], score[pitch]), max(score[pitch + 1], score[1]));
  return *score > max(earlier, later - (keep_ties ? 1 : 0));
}

template <int Arc>
__global__ void __launch_bounds__(threads)
    mark_tile(algo::Plane<std::uint8_t> grey, algo::FastRule rule, CornerMap map) {
  __shared__ Shared shared;
  const int left = blockIdx.x * tile_width;
  const int top = blockIdx.y * tile_height;

  load_tile(shared, grey, left, top);
  __syncthreads();
  list_candidates(shared, rule.threshold);
  __syncthreads();

  const int candidates = shared.candidate_count;
  const int x_begin = max(left - 1, algo::ring_radius);
  const int x_end = min(left + tile_width + 1, grey.size.width - algo::ring_radius);
  for (int i = threadIdx.x; i < candidates; i += threads) {
    const unsigned place = shared.candidates[i];
    const int x = left - apron_x + place % pitch;
    const int y = top - apron_y + place / pitch;
    if (x < x_begin || x >= x_end) continue;
    if (y < algo::ring_radius || y >= grey.size.height - algo::ring_radius) continue;
    const int contrast = contrast_at<Arc>(shared.pixels + place);
    if (contrast > rule.threshold) shared.scores[place] = contrast;
  }
  __syncthreads();

  for (int i = threadIdx.x; i < candidates; i += threads) {
    const unsigned place = shared.candidates[i];
    const std::uint8_t* const score = shared.scores + place;
    const unsigned x = place % pitch - apron_x;
    const unsigned y = place / pitch - apron_y;
    if (*score == 0 || x >= tile_width || y >= tile_height) continue;
    if (rule.nonmax && !beats_neighbours(score, rule.keep_ties)) continue;
    if (!rule.admits(left + x, top + y, grey.size)) continue;
    atomicOr(&shared.bits[y * tile_words + x / 32], 1U << (x % 32));
    map.score(left + x, top + y) = *score - 1;
  }
  __syncthreads();

  static_assert(tile_height == warp_size && tile_words == 4);
  if (threadIdx.x < tile_height) {
    const unsigned* const bits = shared.bits + threadIdx.x * tile_words;
    reinterpret_cast<uint4*>(map.row_bits(top + threadIdx.x))[blockIdx.x] =
        make_uint4(bits[0], bits[1], bits[2], bits[3]);
    const int count =
        warp_sum(__popc(bits[0]) + __popc(bits[1]) + __popc(bits[2]) + __popc(bits[3]));
    if (threadIdx.x == 0) map.counts[blockIdx.y * gridDim.x + blockIdx.x] = count;
  }
}

}  // namespace

void mark_corners(algo::Plane<std::uint8_t> grey, const algo::FastRule& rule, const CornerMap& map,
                  const Stream& stream) {
  algo::with_arc(rule.arc, [&](auto arc) {
    launch(mark_tile<arc.value>, dim3(map.tiles.width, map.tiles.height), threads, stream, grey,
           rule, map);
  });
}

}  // namespace fourcorner::gpu
