#include "algo/ordered_key.hpp"
#include "cuda/features/block_select.cuh"
#include "cuda/features/kernels.hpp"

namespace fourcorner::gpu {
namespace {

__device__ const algo::TestPair test_pairs[algo::descriptor_bits] = {
#include "algo/orb_pairs.inl"
};

// A block takes a level. As in cv::ORB, FAST's score makes a short list of twice the quota, with
// all of its ties, and Harris' measure decides.
__global__ void __launch_bounds__(select_threads)
    rank_level(const __grid_constant__ OrbLevels levels, FeatureCounts* counts) {
  __shared__ BlockSelect::Storage storage;
  BlockSelect select(storage);
  const OrbLevels::Level& level = levels.at[blockIdx.x];
  const int found = counts->found[blockIdx.x];

  const auto score = [&](int i) { return static_cast<unsigned>(level.corners[i].score()); };
  const Cut with_all_ties{select.find_cut(found, 2 * level.quota, 1, score).key, found};
  const int listed = select.compact(found, with_all_ties, score, [&](int i, int place) {
    level.short_list[place] = level.corners[i];
  });
  for (int i = threadIdx.x; i < listed; i += select_threads) {
    const algo::Corner corner = level.short_list[i];
    level.responses[i] =
        algo::harris_response(&level.image(corner.x, corner.y()), level.image.row_stride);
  }
  __syncthreads();

  const auto response = [&](int i) { return algo::ordered_key(level.responses[i]); };
  const int ranked =
      select.compact(listed, select.find_cut(listed, level.quota, 4, response), response,
                     [&](int i, int place) { level.corners[place].x = i; });
  if (threadIdx.x != 0) return;
  counts->ranked[blockIdx.x] = ranked;
  atomicAdd(&counts->keypoints, ranked);
  atomicAdd(&counts->dropped, found - ranked);
}

// A block takes a point, with a thread for each bit. The first warp finds the angle, a lane to a
// row of the disk, while the others blur the patch across into shared memory.
__global__ void __launch_bounds__(algo::descriptor_bits)
    describe_point(const __grid_constant__ OrbLevels levels, const FeatureCounts* counts,
                   algo::OrbPoint* points, algo::Descriptor* descriptors) {
  __shared__ float blurred[algo::blurred_rows * algo::blurred_columns];
  __shared__ algo::Complex<float> rotation;
  if (blockIdx.x >= counts->keypoints) return;
  int level_index = 0;
  unsigned rank = blockIdx.x;
  while (rank >= counts->ranked[level_index]) rank -= counts->ranked[level_index++];
  const OrbLevels::Level& level = levels.at[level_index];
  const unsigned listed = level.corners[rank].x;
  const algo::Corner corner = level.short_list[listed];
  const std::uint8_t* const centre = &level.image(corner.x, corner.y());
  const std::ptrdiff_t stride = level.image.row_stride;

  constexpr int middle_row = algo::blurred_rows / 2;
  if (threadIdx.x < warp_size) {
    int moment_x = 0;
    int moment_y = 0;
    const int y = static_cast<int>(threadIdx.x) - algo::centroid_radius;
    if (y <= algo::centroid_radius)
      algo::add_row_moments(centre + y * stride, y, moment_x, moment_y);
    const float angle = algo::centroid_angle(warp_sum(moment_x), warp_sum(moment_y));
    if (threadIdx.x == 0) {
      rotation = algo::rotation_of(angle);
      points[blockIdx.x] = {corner, level.responses[listed], angle, level_index};
    }
  } else {
    for (int i = threadIdx.x - warp_size; i < algo::blurred_rows * algo::blurred_columns;
         i += blockDim.x - warp_size) {
      const int y = i / algo::blurred_columns - middle_row;
      blurred[i] =
          algo::blur_line(centre + y * stride + (i % algo::blurred_columns - algo::test_reach), 1);
    }
  }
  __syncthreads();

  const float* const patch_centre = blurred + middle_row * algo::blurred_columns + algo::test_reach;
  const unsigned word = __ballot_sync(
      all_lanes,
      algo::passes_test(test_pairs[threadIdx.x], rotation, patch_centre, algo::blurred_columns));
  if (threadIdx.x % warp_size == 0) descriptors[blockIdx.x].words[threadIdx.x / warp_size] = word;
}

}  // namespace

void rank_and_describe(const OrbLevels& levels, int max_points, algo::OrbPoint* points,
                       algo::Descriptor* descriptors, FeatureCounts* counts, const Stream& stream) {
  if (levels.count == 0) return;
  launch(rank_level, levels.count, select_threads, stream, levels, counts);
  launch(describe_point, max_points, algo::descriptor_bits, stream, levels, counts, points,
         descriptors);
}

}  // namespace fourcorner::gpu
