#pragma once

#include <memory>
#include <utility>

#include "cuda/runtime/check.hpp"

namespace fourcorner::gpu {

class Event {
 public:
  /// Spinning answers sooner, but takes a core.
  enum class Waiting { spins, sleeps };

  Event() : Event(Waiting::spins) {}
  explicit Event(Waiting waiting) {
    cudaEvent_t event = nullptr;
    FOURCORNER_CHECK(cudaEventCreateWithFlags(
        &event, cudaEventDisableTiming | (waiting == Waiting::sleeps ? cudaEventBlockingSync : 0)));
    event_.reset(event);
  }

  cudaEvent_t get() const { return event_.get(); }
  void synchronize() const { FOURCORNER_CHECK(cudaEventSynchronize(get())); }
  void synchronize_unchecked() const noexcept { cudaEventSynchronize(get()); }

 private:
  struct Destroy {
    void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
  };
  std::unique_ptr<CUevent_st, Destroy> event_;
};

/// A stream that does not synchronise with the default one.
class Stream {
 public:
  /// While it lives, all that is queued on `stream` goes to `other`. It orders nothing.
  class Detour {
   public:
    Detour(const Stream& stream, cudaStream_t other)
        : stream_(stream), before_(std::exchange(stream.current_, other)) {}
    ~Detour() { stream_.current_ = before_; }
    Detour(const Detour&) = delete;
    Detour& operator=(const Detour&) = delete;

   private:
    const Stream& stream_;
    cudaStream_t before_;
  };

  Stream() : Stream(0) {}
  /// Where streams compete, the lowest number goes first. The usual one is 0.
  explicit Stream(int priority) {
    FOURCORNER_CHECK(cudaStreamCreateWithPriority(&current_, cudaStreamNonBlocking, priority));
    own_.reset(current_);
  }

  cudaStream_t get() const { return current_; }
  cudaStream_t own() const { return own_.get(); }
  void record(const Event& event) const { FOURCORNER_CHECK(cudaEventRecord(event.get(), get())); }
  /// Queues a copy between any two kinds of memory.
  void copy(const void* from, void* to, std::size_t bytes) const {
    FOURCORNER_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, get()));
  }
  void synchronize() const { FOURCORNER_CHECK(cudaStreamSynchronize(get())); }
  /// Waits through `event`, which can sleep where the stream itself would spin.
  void synchronize(const Event& event) const {
    record(event);
    event.synchronize();
  }
  /// Destructors and error paths use this, since they must not throw.
  void synchronize_unchecked() const noexcept { cudaStreamSynchronize(get()); }

  /// Makes later work here wait for all that `earlier` holds now. The host does not wait.
  void follow(const Stream& earlier) const { follow(earlier.get()); }
  void follow(cudaStream_t earlier) const {
    FOURCORNER_CHECK(cudaEventRecord(handover_.get(), earlier));
    follow(handover_);
  }
  void follow(const Event& event) const {
    FOURCORNER_CHECK(cudaStreamWaitEvent(get(), event.get(), 0));
  }

 private:
  struct Destroy {
    void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
  };
  std::unique_ptr<CUstream_st, Destroy> own_;
  mutable cudaStream_t current_ = nullptr;
  Event handover_;
};

}  // namespace fourcorner::gpu
