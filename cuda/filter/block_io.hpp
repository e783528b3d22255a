#pragma once

#include "core/volume_backend.hpp"
#include "cuda/filter/executor.hpp"

namespace fourcorner::gpu {

/// A VolumeFilter's arrays, and the executor that works on them.
struct Block {
  int device;
  Executor& executor;
  const BlockPlan& plan;
  algo::Grid<float> observed;
  algo::Grid<float> result;
};

std::unique_ptr<BlockIo> make_block_io(const Block& block, const DeviceVolume& volume,
                                       const VolumeScope& scope);

}  // namespace fourcorner::gpu
