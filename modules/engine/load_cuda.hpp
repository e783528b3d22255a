#pragma once

#include "core/cuda_plugin.hpp"

namespace fourcorner {

/// Loads it once, and for good. Throws DeviceError, with the reason, if it cannot be had.
const CudaPlugin& load_cuda();

}  // namespace fourcorner
