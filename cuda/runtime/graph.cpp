#include "cuda/runtime/graph.hpp"

namespace fourcorner::gpu {

RecordingPermit::Pause::Pause(RecordingPermit& permit, bool is_long)
    : permit_(permit), length_(is_long ? 1 : 0) {
  const std::lock_guard turn(permit.turnstile_);
  lock_ = std::shared_lock(permit.mutex_);
  permit.long_pauses_ += length_;
}

void RecordingPermit::revoke_for_good() {
  const Pause pause(*this, false);
  revoked_ = true;
}

std::unique_lock<std::shared_mutex> RecordingPermit::take() {
  if (!granted_ || revoked_) return {};
  const std::lock_guard turn(turnstile_);
  std::unique_lock lock(mutex_);
  if (revoked_) lock.unlock();
  return lock;
}

void RepeatedWork::run(const Stream& stream, RecordingPermit& permit,
                       const std::function<void()>& enqueue) {
  if (state_ == State::seen && !permit.is_paused_for_long()) {
    if (const auto allowed = permit.take()) {
      state_ = State::settled;
      record(stream, enqueue);
    }
  }
  if (graph_) return FOURCORNER_CHECK(cudaGraphLaunch(graph_.get(), stream.get()));
  enqueue();
  if (state_ == State::unseen) state_ = State::seen;
}

/// If anything goes wrong there is just no graph: the plain run that follows reports a real fault.
void RepeatedWork::record(const Stream& stream, const std::function<void()>& enqueue) {
  // A longer graph takes more time to build than it will save.
  constexpr std::size_t max_nodes = 2000;
  // A caller's stream may be the default one, which cannot record.
  const Stream::Detour home(stream, stream.own());
  FOURCORNER_CHECK(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeThreadLocal));
  bool is_whole = true;
  try {
    enqueue();
  } catch (const std::exception&) {
    is_whole = false;
  }
  cudaGraph_t recorded = nullptr;
  if (cudaStreamEndCapture(stream.get(), &recorded) == cudaSuccess) {
    std::size_t nodes = 0;
    cudaGraphExec_t graph = nullptr;
    if (is_whole && cudaGraphGetNodes(recorded, nullptr, &nodes) == cudaSuccess && nodes > 0 &&
        nodes <= max_nodes && cudaGraphInstantiate(&graph, recorded, 0) == cudaSuccess) {
      graph_.reset(graph);
    }
    cudaGraphDestroy(recorded);
  }
  static_cast<void>(cudaGetLastError());
}

}  // namespace fourcorner::gpu
