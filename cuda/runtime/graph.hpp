#pragma once

#include <functional>
#include <mutex>

#include "cuda/runtime/stream.hpp"

namespace fourcorner::gpu {

/// Whether graphs may be recorded. While one is, cudaDeviceSynchronize on another thread fails or
/// crashes, so it takes the program's consent, and ends once the GPU's decoders have threads at
/// work.
class RecordingPermit {
 public:
  void grant();
  /// Waits for a recording that is under way.
  void revoke_for_good();
  /// The lock is empty if recording is not allowed.
  std::unique_lock<std::mutex> take();

 private:
  std::mutex mutex_;
  bool granted_ = false;
  bool revoked_ = false;
};

/// Work that is queued again and again, with the same arguments. The first time, it runs as it is
/// and may allocate. Then it is recorded as a graph, which takes one launch instead of many.
class RepeatedWork {
 public:
  void run(const Stream& stream, RecordingPermit& permit, const std::function<void()>& enqueue);
  /// For when the work, or any buffer that it uses, has changed.
  void forget() { *this = {}; }

 private:
  void record(const Stream& stream, const std::function<void()>& enqueue);

  enum class State { unseen, seen, settled };
  struct Destroy {
    void operator()(cudaGraphExec_t graph) const { cudaGraphExecDestroy(graph); }
  };
  State state_ = State::unseen;
  std::unique_ptr<CUgraphExec_st, Destroy> graph_;
};

}  // namespace fourcorner::gpu
