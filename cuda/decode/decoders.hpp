#pragma once

#include "core/device_decoders.hpp"
#include "cuda/runtime/graph.hpp"

namespace fourcorner::gpu {

/// The decoders cost nothing until they are used. Their first use revokes the permit.
std::shared_ptr<DeviceDecoders> make_decoders(int device, std::shared_ptr<RecordingPermit> permit);

void nv12_to_bgr(const Nv12Picture& picture, std::uint8_t* bgr, std::size_t step,
                 const Stream& stream);

}  // namespace fourcorner::gpu
