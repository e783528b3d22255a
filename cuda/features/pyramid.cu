#include "cuda/features/kernels.hpp"
#include "cuda/runtime/launch.cuh"

namespace fourcorner::gpu {
namespace {

/// Two neighbouring samples, and the second one's weight out of 256.
struct Tap {
  int first;
  int second;
  int weight;

  Tap() = default;
  __device__ Tap(int position, double scale, int length) {
    const double source = fmin(fmax(scale * (position + 0.5) - 0.5, 0.0), length - 1.0);
    first = static_cast<int>(source);
    second = min(first + 1, length - 1);
    weight = __double2int_rn((source - first) * 256);
  }
  __device__ int mix(int a, int b) const { return a * (256 - weight) + b * weight; }
};

constexpr int rows_per_thread = 4;
constexpr int block_columns = 64;
constexpr int block_rows = 16;

// A thread makes four rows of one column, which share their tap across.
template <bool IsMask>
__global__ void interpolate(algo::Plane<std::uint8_t> from, double2 scale,
                            algo::Plane<std::uint8_t> to) {
  const int x = thread_point().x;
  const int top = thread_point().y * rows_per_thread;
  // The taps need double precision, so a block works out each only once.
  __shared__ Tap taps[block_columns + block_rows];
  const int first_row = top - threadIdx.y * rows_per_thread;
  if (threadIdx.y == 0) taps[threadIdx.x] = Tap(x, scale.x, from.size.width);
  if (threadIdx.y == 1 && threadIdx.x < block_rows)
    taps[block_columns + threadIdx.x] = Tap(first_row + threadIdx.x, scale.y, from.size.height);
  __syncthreads();
  if (x >= to.size.width) return;
  const Tap across = taps[threadIdx.x];
  const auto load = [](const std::uint8_t* pixel) {
    const int value = __ldg(pixel);
    return IsMask && value != 0 ? 255 : value;
  };
  const auto mix_row = [&](int y) {
    return across.mix(load(from.row(y) + across.first), load(from.row(y) + across.second));
  };
#pragma unroll
  for (int y = top; y < top + rows_per_thread; ++y) {
    const Tap down = taps[block_columns + y - first_row];
    const int value = (down.mix(mix_row(down.first), mix_row(down.second)) + 32768) >> 16;
    if (y < to.size.height) to.row(y)[x] = IsMask && value != 255 ? 0 : value;
  }
}

template <bool IsMask>
void resize(algo::Plane<std::uint8_t> from, algo::Plane<std::uint8_t> to, const Stream& stream) {
  // Inverting twice rounds as OpenCV does.
  const double2 scale{1 / (static_cast<double>(to.size.width) / from.size.width),
                      1 / (static_cast<double>(to.size.height) / from.size.height)};
  const dim3 threads(block_columns, block_rows / rows_per_thread);
  launch(interpolate<IsMask>,
         blocks_over({to.size.width, algo::ceil_div(to.size.height, rows_per_thread)}, threads),
         threads, stream, from, scale, to);
}

}  // namespace

void shrink(algo::Plane<std::uint8_t> from, algo::Plane<std::uint8_t> to, const Stream& stream) {
  resize<false>(from, to, stream);
}

void shrink_mask(algo::Plane<std::uint8_t> from, algo::Plane<std::uint8_t> to,
                 const Stream& stream) {
  resize<true>(from, to, stream);
}

}  // namespace fourcorner::gpu
