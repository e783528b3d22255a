#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/transfer.hpp"

namespace fourcorner::gpu {
namespace {

// A row of blocks copies each list, in 16-byte pieces and then the last few words.
__global__ void copy_lists(const __grid_constant__ ListDownloads downloads) {
  const ListDownload& list = downloads.lists[blockIdx.y];
  const std::size_t items = list.count ? min(*list.count, list.capacity) : list.capacity;
  const std::size_t words = items * list.item_bytes / 4;
  const std::size_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  for (std::size_t i = thread; i < words / 4; i += gridDim.x * blockDim.x) {
    static_cast<uint4*>(list.to)[i] = static_cast<const uint4*>(list.from)[i];
  }
  if (const std::size_t i = words / 4 * 4 + thread; i < words) {
    static_cast<std::uint32_t*>(list.to)[i] = static_cast<const std::uint32_t*>(list.from)[i];
  }
}

}  // namespace

void copy_image(const algo::Image& from, const algo::Image& to, const Stream& stream) {
  const std::size_t width = from.used_row_bytes();
  if (from.size.height == 1 || (from.row_bytes == width && to.row_bytes == width)) {
    FOURCORNER_CHECK(cudaMemcpyAsync(to.data, from.data, width * from.size.height,
                                     cudaMemcpyDefault, stream.get()));
  } else {
    FOURCORNER_CHECK(cudaMemcpy2DAsync(to.data, to.row_bytes, from.data, from.row_bytes, width,
                                       from.size.height, cudaMemcpyDefault, stream.get()));
  }
}

void download_lists(const ListDownloads& downloads, const Stream& stream) {
  if (downloads.size == 0) return;
  launch(copy_lists, dim3(16, downloads.size), 256, stream, downloads);
}

}  // namespace fourcorner::gpu
