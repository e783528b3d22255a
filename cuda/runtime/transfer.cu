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

__global__ void fetch(const FetchableRows* from, std::byte* to, std::size_t step, int row_pieces,
                      int rows) {
  // Each read of pinned memory crosses the bus.
  __shared__ FetchableRows source;
  if (threadIdx.x == 0) source = *from;
  __syncthreads();
  const int piece = blockIdx.x * blockDim.x + threadIdx.x;
  const int x = piece % row_pieces;
  const int y = piece / row_pieces;
  if (y >= rows) return;
  reinterpret_cast<uint4*>(to + y * step)[x] =
      reinterpret_cast<const uint4*>(source.data + y * source.step)[x];
}

constexpr int swapped_rows = 4;

// A thread takes a pixel in each of several rows, to keep enough loads in flight.
template <class Sample, int Channels>
__global__ void swap_pixels(algo::Plane<Sample> from, algo::Plane<Sample> to) {
  const int x = thread_point().x;
  const int top = swapped_rows * thread_point().y;
  if (x >= to.size.width || top >= to.size.height) return;
  Sample pixels[swapped_rows][Channels];
#pragma unroll
  for (int k = 0; k < swapped_rows; ++k) {
    const Sample* const pixel = &from(x, min(top + k, to.size.height - 1));
#pragma unroll
    for (int i = 0; i < Channels; ++i) pixels[k][i] = pixel[i < 3 ? 2 - i : i];
  }
#pragma unroll
  for (int k = 0; k < swapped_rows; ++k) {
    if (top + k >= to.size.height) return;
#pragma unroll
    for (int i = 0; i < Channels; ++i) (&to(x, top + k))[i] = pixels[k][i];
  }
}

}  // namespace

void swap_red_and_blue(const algo::Image& from, const algo::Image& to, const Stream& stream) {
  const dim3 threads(128, 2);
  const dim3 blocks =
      blocks_over({to.size.width, algo::ceil_div(to.size.height, swapped_rows)}, threads);
  algo::with_sample_type(to.depth, [&](auto sample) {
    using Sample = decltype(sample);
    launch(to.channels == 3 ? swap_pixels<Sample, 3> : swap_pixels<Sample, 4>, blocks, threads,
           stream, from.channel(0).as<Sample>(), to.channel(0).as<Sample>());
  });
}

bool has_aligned_rows(const algo::Image& image) {
  const auto start = reinterpret_cast<std::uintptr_t>(image.data);
  return (start | image.row_bytes | image.used_row_bytes()) % sizeof(uint4) == 0;
}

std::optional<FetchableRows> fetchable_rows(const algo::Image& image, int device) {
  if (!has_aligned_rows(image)) return std::nullopt;
  cudaPointerAttributes where{};
  FOURCORNER_CHECK(cudaPointerGetAttributes(&where, image.data));
  const bool is_near = where.type == cudaMemoryTypeHost ||
                       (where.type == cudaMemoryTypeDevice && where.device == device);
  if (!is_near || where.devicePointer == nullptr) return std::nullopt;
  return FetchableRows{static_cast<const std::byte*>(where.devicePointer), image.row_bytes};
}

void fetch_image(const FetchableRows* from, const algo::Image& to, const Stream& stream) {
  constexpr int threads = 512;
  const auto row_pieces = static_cast<int>(to.used_row_bytes() / sizeof(uint4));
  launch(fetch, algo::ceil_div(row_pieces * to.size.height, threads), threads, stream, from,
         reinterpret_cast<std::byte*>(to.data), to.row_bytes, row_pieces, to.size.height);
}

void copy_image(const algo::Image& from, const algo::Image& to, const Stream& stream) {
  const std::size_t width = from.used_row_bytes();
  if (from.size.height == 1 || (from.row_bytes == width && to.row_bytes == width)) {
    stream.copy(from.data, to.data, width * from.size.height);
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
