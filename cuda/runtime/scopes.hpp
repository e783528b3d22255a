#pragma once

#include <nvtx3/nvToolsExt.h>

#include "cuda/runtime/check.hpp"

namespace fourcorner::gpu {

/// Makes a GPU the calling thread's current one, and then restores the caller's choice.
class DeviceScope {
 public:
  explicit DeviceScope(int device) : device_(device) {
    FOURCORNER_CHECK(cudaGetDevice(&previous_));
    if (previous_ != device_) FOURCORNER_CHECK(cudaSetDevice(device_));
  }
  ~DeviceScope() {
    if (previous_ != device_) cudaSetDevice(previous_);
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  int device_;
  int previous_ = 0;
};

/// Names a stretch of the timeline in Nsight.
class TraceScope {
 public:
  explicit TraceScope(const char* name) { nvtxRangePushA(name); }
  ~TraceScope() { nvtxRangePop(); }
  TraceScope(const TraceScope&) = delete;
  TraceScope& operator=(const TraceScope&) = delete;
};

}  // namespace fourcorner::gpu
