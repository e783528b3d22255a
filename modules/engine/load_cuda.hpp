#pragma once

#include "core/cuda_plugin.hpp"

namespace fourcorner {

/// Loads the CUDA back end once, and for good. Throws DeviceError, with the reason, if it cannot.
const CudaPlugin& load_cuda();

}  // namespace fourcorner
