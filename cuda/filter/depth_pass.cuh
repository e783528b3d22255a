#pragma once

// The transform through a volume's depth, the gain and the inverse, in one pass over its memory.
// With cuFFT they take three.
//
// The stages work in place and leave the frequencies shuffled. That does no harm, since the PSF's
// spectrum is made by the same stages.

#include "cuda/fft/small_dft.cuh"
#include "cuda/runtime/launch.cuh"
#include "filter/volume_block.hpp"

namespace fourcorner::gpu::depth_pass {

constexpr int width = 32;  ///< A block takes this many columns.
constexpr int teams = 8;
constexpr int max_depth = 256;

struct Stages {
  int depth;
  int count;
  int radices[8];
  const Bin* roots;  ///< Root k is exp(-2 pi i k / depth).
};

/// One column, in the volume or in shared memory.
struct Column {
  Bin* first;
  std::size_t stride;

  __device__ Bin& operator[](int z) const { return first[z * stride]; }
};

/// Splits each run of `length` into `Radix` shorter ones, or joins them again.
template <int Radix, bool Inverse>
__device__ void stage(const Stages& stages, int length, Column from, Column to) {
  const int span = length / Radix;
  const int stride = stages.depth / length;
  for (int butterfly = threadIdx.y; butterfly < stages.depth / Radix; butterfly += teams) {
    const int place = butterfly % span;
    const int first = (butterfly - place) * Radix + place;
    Bin v[Radix];
    FOURCORNER_UNROLL
    for (int k = 0; k < Radix; ++k) {
      v[k] = from[first + k * span];
      if (Inverse && k > 0) v[k] = v[k] * stages.roots[place * k * stride].conjugate();
    }
    small_dft<Radix, Inverse>(v);
    FOURCORNER_UNROLL
    for (int k = 0; k < Radix; ++k)
      to[first + k * span] = Inverse || k == 0 ? v[k] : v[k] * stages.roots[place * k * stride];
  }
}

/// Does the last stage, the gain and the first stage back. Without a `table`, it only transforms.
template <int Radix>
__device__ void turn_round(const Stages& stages, Column from, Column table, filter::VolumeGain gain,
                           Column to) {
#pragma unroll 2
  for (int first = threadIdx.y * Radix; first < stages.depth; first += teams * Radix) {
    Bin v[Radix];
    FOURCORNER_UNROLL
    for (int k = 0; k < Radix; ++k) v[k] = from[first + k];
    small_dft<Radix, false>(v);
    if (table.first != nullptr) {
      Bin psf[Radix];
      FOURCORNER_UNROLL
      for (int k = 0; k < Radix; ++k) psf[k] = table[first + k];
      FOURCORNER_UNROLL
      for (int k = 0; k < Radix; ++k) v[k] = v[k] * gain(psf[k]);
      small_dft<Radix, true>(v);
    }
    FOURCORNER_UNROLL
    for (int k = 0; k < Radix; ++k) to[first + k] = v[k];
  }
}

template <class Action>
__device__ void with_radix(int radix, Action action) {
  if (radix == 8) return action(std::integral_constant<int, 8>());
  if (radix == 4) return action(std::integral_constant<int, 4>());
  if (radix == 2) return action(std::integral_constant<int, 2>());
  if (radix == 3) return action(std::integral_constant<int, 3>());
  if (radix == 5) return action(std::integral_constant<int, 5>());
  action(std::integral_constant<int, 7>());
}

/// Runs the whole pass. If `table` is null, it only transforms.
__global__ void __launch_bounds__(width* teams, 4)
    run(const __grid_constant__ Stages stages, Bin* bins, Bin* table, std::size_t columns,
        filter::VolumeGain gain) {
  extern __shared__ Bin tile[];
  const std::size_t own = std::size_t{blockIdx.x} * width + threadIdx.x;
  const Column outer{bins + own, columns};
  const Column inner{tile + threadIdx.x, width};
  const auto in_step = [&](int radix, auto action) {
    if (own < columns) with_radix(radix, action);
    __syncthreads();
  };
  const int last = stages.count - 1;
  int length = stages.depth;
  for (int i = 0; i < last; length /= stages.radices[i++]) {
    in_step(stages.radices[i], [&](auto radix) {
      stage<decltype(radix)::value, false>(stages, length, i == 0 ? outer : inner, inner);
    });
  }
  in_step(stages.radices[last], [&](auto radix) {
    turn_round<decltype(radix)::value>(stages, last == 0 ? outer : inner,
                                       {table != nullptr ? table + own : nullptr, columns}, gain,
                                       last == 0 || table == nullptr ? outer : inner);
  });
  for (int i = last - 1; i >= 0 && table != nullptr; --i) {
    length *= stages.radices[i];
    in_step(stages.radices[i], [&](auto radix) {
      stage<decltype(radix)::value, true>(stages, length, inner, i == 0 ? outer : inner);
    });
  }
}

}  // namespace fourcorner::gpu::depth_pass
