#pragma once

#include "core/device_decoders.hpp"
#include "cuda/runtime/stream.hpp"

namespace fourcorner::gpu {

void nv12_to_bgr(const Nv12Picture& picture, std::uint8_t* bgr, std::size_t step,
                 const Stream& stream);

}  // namespace fourcorner::gpu
