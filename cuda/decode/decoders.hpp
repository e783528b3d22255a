#pragma once

#include "core/device_decoders.hpp"
#include "cuda/runtime/graph.hpp"

namespace fourcorner::gpu {

/// Costs nothing until it is used. Its first use revokes the permit.
std::shared_ptr<DeviceDecoders> make_decoders(int device, std::shared_ptr<RecordingPermit> permit);

}  // namespace fourcorner::gpu
