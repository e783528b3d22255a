#pragma once

#include "core/device_decoders.hpp"
#include "cuda/runtime/graph.hpp"

namespace fourcorner::gpu {

/// The decoders cost nothing until they are used. Their first use revokes the permit.
std::shared_ptr<DeviceDecoders> make_decoders(int device, std::shared_ptr<RecordingPermit> permit);

void nv12_to_bgr(const Nv12Picture& picture, std::uint8_t* bgr, std::size_t step,
                 const Stream& stream);

/// Returns how many the current GPU has, or 0 if the driver does not say.
int count_video_engines();

}  // namespace fourcorner::gpu
