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
// row of the disk, while the others blur the patch across into shared memory. Thread 0 gets the
// angle back, which is `given` unless that is negative.
__device__ float describe(const std::uint8_t* centre, std::ptrdiff_t stride, float given,
                          algo::Descriptor& descriptor) {
  __shared__ float blurred[algo::blurred_rows * algo::blurred_columns];
  __shared__ algo::Complex<float> rotation;
  float angle = given;
  constexpr int middle_row = algo::blurred_rows / 2;
  if (threadIdx.x < warp_size) {
    int moment_x = 0;
    int moment_y = 0;
    const int y = static_cast<int>(threadIdx.x) - algo::centroid_radius;
    if (y <= algo::centroid_radius)
      algo::add_row_moments(centre + y * stride, y, moment_x, moment_y);
    if (given < 0) angle = algo::centroid_angle(warp_sum(moment_x), warp_sum(moment_y));
    if (threadIdx.x == 0) rotation = algo::rotation_of(angle);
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
  if (threadIdx.x % warp_size == 0) descriptor.words[threadIdx.x / warp_size] = word;
  return angle;
}

__global__ void __launch_bounds__(algo::descriptor_bits)
    describe_point(const __grid_constant__ OrbLevels levels, const FeatureCounts* counts,
                   algo::OrbPoint* points, algo::Descriptor* descriptors) {
  if (blockIdx.x >= counts->keypoints) return;
  int level_index = 0;
  unsigned rank = blockIdx.x;
  while (rank >= counts->ranked[level_index]) rank -= counts->ranked[level_index++];
  const OrbLevels::Level& level = levels.at[level_index];
  const unsigned listed = level.corners[rank].x;
  const algo::Corner corner = level.short_list[listed];
  const float angle = describe(&level.image(corner.x, corner.y()), level.image.row_stride, -1,
                               descriptors[blockIdx.x]);
  if (threadIdx.x == 0) points[blockIdx.x] = {corner, level.responses[listed], angle, level_index};
}

__global__ void __launch_bounds__(algo::descriptor_bits)
    describe_given_point(const __grid_constant__ OrbLevels levels, FeatureCounts* counts,
                         algo::OrbPoint* points, algo::Descriptor* descriptors) {
  const algo::OrbPoint point = points[blockIdx.x];
  const algo::Plane<std::uint8_t>& image = levels.at[point.level].image;
  const float angle = describe(&image(point.corner.x, point.corner.y()), image.row_stride,
                               point.angle, descriptors[blockIdx.x]);
  if (threadIdx.x != 0) return;
  points[blockIdx.x].angle = angle;
  if (blockIdx.x == 0) counts->keypoints = gridDim.x;
}

__global__ void __launch_bounds__(algo::descriptor_bits)
    describe_track(algo::Plane<std::uint8_t> grey, const motion::TrackRecord* tracks,
                   algo::Descriptor* descriptors) {
  const motion::TrackRecord track = tracks[blockIdx.x];
  const float x = rintf(track.x);
  const float y = rintf(track.y);
  if (track.age >= 0 && algo::is_within_margin(x, y, grey.size)) {
    describe(&grey(static_cast<int>(x), static_cast<int>(y)), grey.row_stride, -1,
             descriptors[blockIdx.x]);
  } else if (threadIdx.x == 0) {
    descriptors[blockIdx.x] = {};
  }
}

}  // namespace

void describe_given(const OrbLevels& levels, int count, algo::OrbPoint* points,
                    algo::Descriptor* descriptors, FeatureCounts* counts, const Stream& stream) {
  if (count > 0)
    launch(describe_given_point, count, algo::descriptor_bits, stream, levels, counts, points,
           descriptors);
}

void describe_tracks(algo::Plane<std::uint8_t> grey, const motion::TrackRecord* tracks, int count,
                     algo::Descriptor* descriptors, const Stream& stream) {
  launch(describe_track, count, algo::descriptor_bits, stream, grey, tracks, descriptors);
}

void rank_and_describe(const OrbLevels& levels, int max_points, algo::OrbPoint* points,
                       algo::Descriptor* descriptors, FeatureCounts* counts, const Stream& stream) {
  if (levels.count == 0) return;
  launch(rank_level, levels.count, select_threads, stream, levels, counts);
  launch(describe_point, max_points, algo::descriptor_bits, stream, levels, counts, points,
         descriptors);
}

}  // namespace fourcorner::gpu
