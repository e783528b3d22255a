#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <shared_mutex>

#include "cuda/runtime/stream.hpp"

namespace fourcorner::gpu {

/// Whether graphs may be recorded. While one is, cudaDeviceSynchronize on another thread fails or
/// crashes, so it takes the program's consent, and the GPU's decoders must pause or end it.
class RecordingPermit {
 public:
  /// No recording is under way while one of these lives.
  class Pause {
   public:
    Pause(RecordingPermit& permit, bool is_long);
    ~Pause() { permit_.long_pauses_ -= length_; }
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;

   private:
    RecordingPermit& permit_;
    int length_;
    std::shared_lock<std::shared_mutex> lock_;
  };

  void grant(bool granted = true) { granted_ = granted; }
  /// Waits for a recording that is under way.
  void revoke_for_good();
  bool is_paused_for_long() const { return long_pauses_ > 0; }
  /// Waits for all pauses to end. The lock is empty if recording is not allowed.
  std::unique_lock<std::shared_mutex> take();

 private:
  /// Keeps new pauses from overtaking a recording that waits.
  std::mutex turnstile_;
  std::shared_mutex mutex_;
  std::atomic<int> long_pauses_ = 0;
  std::atomic<bool> granted_ = false;
  std::atomic<bool> revoked_ = false;
};

/// Work that is queued again and again, with the same arguments. The first time, it runs as it is
/// and may allocate. Then it is recorded as a graph, which takes one launch instead of many.
class RepeatedWork {
 public:
  void run(const Stream& stream, RecordingPermit& permit, const std::function<void()>& enqueue);
  /// Call this when the work, or any buffer that it uses, has changed.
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

/// Calls `enqueue`. If the stream is being recorded, the graph will pass over that work whenever
/// `*flag`, in device memory, is 0. That needs CUDA 13, so the work must not count on it.
void record_branch(const Stream& stream, const int* flag, const std::function<void()>& enqueue);

}  // namespace fourcorner::gpu
