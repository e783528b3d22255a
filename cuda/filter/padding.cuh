#pragma once

// Copies between an image's channels and the padded arrays that are transformed. A thread moves
// four neighbours in each of four rows, to keep enough loads in flight; blockIdx.z is the channel.

#include "algo/border.hpp"
#include "algo/clipping.hpp"
#include "cuda/runtime/launch.cuh"
#include "filter/operator.hpp"

namespace fourcorner::gpu {
namespace kernels {

inline constexpr int patch_side = 4;

/// Four samples, which one instruction moves where their address allows it.
template <class T>
struct alignas(algo::lesser<std::size_t>(4 * sizeof(T), 16)) Quad {
  T at[4];
};

/// Whether the quads of all rows are aligned.
template <class T>
bool has_quads(algo::Plane<T> plane) {
  return plane.pixel_stride == 1 && plane.row_stride % 4 == 0 &&
         reinterpret_cast<std::uintptr_t>(plane.data) % alignof(Quad<T>) == 0;
}

template <class T>
__device__ void store(Quad<T> values, algo::Plane<T> out, bool aligned, int x, int y) {
  if (aligned && x + 4 <= out.size.width) {
    *reinterpret_cast<Quad<T>*>(out.row(y) + x) = values;
    return;
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (x + i < out.size.width) out(x + i, y) = values.at[i];
  }
}

template <class Sample, class Real>
__global__ void pad(algo::Plane<Sample> in, algo::Padding padding, algo::Plane<Real> out,
                    bool in_aligned, bool out_aligned) {
  const int x = patch_side * thread_point().x;
  const int top = patch_side * thread_point().y;
  if (x >= out.size.width || top >= out.size.height) return;
  in.data += blockIdx.z;
  out.data += blockIdx.z * out.size.area();

  int rows[patch_side];
#pragma unroll
  for (int k = 0; k < patch_side; ++k) rows[k] = padding.source_y(top + k);
  Quad<Sample> samples[patch_side] = {};
  if (in_aligned && x + 4 <= in.size.width) {
#pragma unroll
    for (int k = 0; k < patch_side; ++k) {
      if (rows[k] != algo::outside)
        samples[k] = *reinterpret_cast<const Quad<Sample>*>(in.row(rows[k]) + x);
    }
  } else {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int column = padding.source_x(x + i);
#pragma unroll
      for (int k = 0; k < patch_side; ++k) {
        if (column != algo::outside && rows[k] != algo::outside)
          samples[k].at[i] = in(column, rows[k]);
      }
    }
  }
#pragma unroll
  for (int k = 0; k < patch_side; ++k) {
    Quad<Real> values;
#pragma unroll
    for (int i = 0; i < 4; ++i) values.at[i] = static_cast<Real>(samples[k].at[i]);
    if (top + k < out.size.height) store(values, out, out_aligned, x, top + k);
  }
}

template <class Real, class Sample>
__global__ void crop(algo::Plane<Real> in, filter::Offset offset, algo::Plane<Sample> out,
                     bool in_aligned, bool out_aligned) {
  const int x = patch_side * thread_point().x;
  const int top = patch_side * thread_point().y;
  if (x >= out.size.width || top >= out.size.height) return;
  in.data += blockIdx.z * in.size.area();
  out.data += blockIdx.z;

  Quad<Real> values[patch_side];
#pragma unroll
  for (int k = 0; k < patch_side; ++k) {
    const Real* const row = in.row(min(top + k, out.size.height - 1));
    if (in_aligned) {
      values[k] = *reinterpret_cast<const Quad<Real>*>(row + x);
    } else {
#pragma unroll
      for (int i = 0; i < 4; ++i) values[k].at[i] = row[min(x + i, in.size.width - 1)];
    }
  }
  const auto added = static_cast<Real>(offset.value(blockIdx.z));
#pragma unroll
  for (int k = 0; k < patch_side; ++k) {
    Quad<Sample> samples;
#pragma unroll
    for (int i = 0; i < 4; ++i) samples.at[i] = algo::to_sample<Sample>(values[k].at[i] + added);
    if (top + k < out.size.height) store(samples, out, out_aligned, x, top + k);
  }
  if (out.clipped == nullptr) return;
  int clipped = 0;
#pragma unroll
  for (int at = 0; at < 4 * patch_side; ++at) {
    clipped += top + at / 4 < out.size.height && x + at % 4 < out.size.width &&
               algo::is_clipped<Sample>(values[at / 4].at[at % 4] + added);
  }
  if (clipped > 0) out.clipped->add(top, clipped);
}

inline const dim3 patch_threads(64, 2);

inline dim3 patch_blocks(algo::Extent size, int channels) {
  return blocks_over(
      {algo::ceil_div(size.width, patch_side), algo::ceil_div(size.height, patch_side)},
      patch_threads, channels);
}

}  // namespace kernels

/// `in` is the first of `channels` interleaved ones. `padded` holds their arrays one after another.
template <class Sample, class Real>
void pad(algo::Plane<Sample> in, int channels, const algo::Padding& padding, Real* padded,
         const Stream& stream) {
  const algo::Plane<Real> out{padded, padding.padded, padding.padded.width};
  launch(kernels::pad<Sample, Real>, kernels::patch_blocks(out.size, channels),
         kernels::patch_threads, stream, in, padding, out, kernels::has_quads(in),
         kernels::has_quads(out));
}

template <class Real, class Sample>
void crop(Real* padded, const algo::Padding& padding, filter::Offset offset,
          algo::Plane<Sample> out, int channels, const Stream& stream) {
  const algo::Plane<Real> in{padded, padding.padded, padding.padded.width};
  launch(kernels::crop<Real, Sample>, kernels::patch_blocks(out.size, channels),
         kernels::patch_threads, stream, in, offset, out, kernels::has_quads(in),
         kernels::has_quads(out));
}

}  // namespace fourcorner::gpu
