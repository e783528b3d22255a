#include "cuda/features/block_select.cuh"
#include "cuda/features/kernels.hpp"

namespace fourcorner::gpu {
namespace {

__global__ void __launch_bounds__(select_threads)
    select_corners(const algo::Corner* corners, int max_count, algo::Corner* kept,
                   FeatureCounts* counts) {
  __shared__ BlockSelect::Storage storage;
  BlockSelect select(storage);
  const int found = counts->found[0];
  const auto score = [=](int i) { return static_cast<unsigned>(corners[i].score()); };
  const int count = select.compact(found, select.find_cut(found, max_count, 1, score), score,
                                   [=](int i, int place) { kept[place] = corners[i]; });
  if (threadIdx.x != 0) return;
  counts->keypoints = count;
  counts->dropped += found - count;
}

}  // namespace

void keep_strongest(const algo::Corner* corners, int max_count, algo::Corner* kept,
                    FeatureCounts* counts, const Stream& stream) {
  launch(select_corners, 1, select_threads, stream, corners, max_count, kept, counts);
}

}  // namespace fourcorner::gpu
