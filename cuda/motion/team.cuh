#pragma once

#include "motion/patch.hpp"

namespace fourcorner::gpu {

/// A warp that takes a patch two rows at a time; motion/patch.hpp has the contract.
struct Team {
  static constexpr int width = 32;
  static constexpr int steps = motion::patch_side * motion::patch_side / width;
  using Values = float;

  __device__ int column() const { return lane % motion::patch_side; }
  __device__ int row(int step) const { return 2 * step + lane / motion::patch_side; }
  __device__ float x(int /*step*/) const { return column() - motion::patch_reach; }
  __device__ float y(int step) const { return row(step) - motion::patch_reach; }

  __device__ float load(const float* corner, std::ptrdiff_t stride, int step) const {
    return corner[row(step) * stride + column()];
  }

  __device__ float sample(const float* origin, std::ptrdiff_t stride, float x, float y) const {
    const int left = static_cast<int>(x);
    const int top = static_cast<int>(y);
    const float* const at = origin + top * stride + left;
    return algo::mix(algo::mix(at[0], at[1], x - left),
                     algo::mix(at[stride], at[stride + 1], x - left), y - top);
  }

  __device__ float sum(float value) const {
    FOURCORNER_UNROLL
    for (int other = width / 2; other > 0; other /= 2) value += __shfl_xor_sync(~0U, value, other);
    return value;
  }

  template <class Action>
  __device__ void share(int count, Action action) const {
    __syncwarp();
    for (int i = lane; i < count; i += width) action(i);
    __syncwarp();
  }

  int lane;
};

}  // namespace fourcorner::gpu
