#pragma once

#include <nvtx3/nvToolsExt.h>

#include <optional>
#include <utility>

#include "cuda/runtime/check.hpp"

namespace fourcorner::gpu {

/// Returns the calling thread's CUcontext, or null if it has none.
void* current_context();

/// Makes a GPU the calling thread's current one, and then leaves the thread as it was, even with no
/// context at all. Every CUDA call needs one, freeing too: on a thread without a context, the
/// runtime would make one on GPU 0.
class DeviceScope {
 public:
  /// It serves destructors too, so a failure shows only in `check` or in the calls that follow.
  explicit DeviceScope(int device) noexcept;
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

  void check() const { FOURCORNER_CHECK(status_); }

 private:
  void* previous_ = current_context();
  bool has_switched_ = false;
  cudaError_t status_ = cudaSuccess;
};

/// A base that comes first, and so is the last part of an object to be destroyed.
struct ScopeHolder {
  explicit ScopeHolder(int device) : scope_device(device), held_scope(std::in_place, device) {}
  int scope_device;
  std::optional<DeviceScope> held_scope;
};

/// A `T` whose constructor and destructor run in a DeviceScope, on whichever thread.
template <class T>
class OnDevice final : ScopeHolder, public T {
 public:
  /// `T` gets the device too, as its first argument.
  template <class... Arguments>
  explicit OnDevice(int device, Arguments&&... arguments)
      : ScopeHolder(device), T(device, std::forward<Arguments>(arguments)...) {
    held_scope.reset();
  }
  ~OnDevice() override { held_scope.emplace(scope_device); }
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
