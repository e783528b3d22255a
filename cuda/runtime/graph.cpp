#include "cuda/runtime/graph.hpp"

namespace fourcorner::gpu {

void RecordingPermit::grant() {
  const std::lock_guard lock(mutex_);
  granted_ = true;
}

void RecordingPermit::revoke_for_good() {
  const std::lock_guard lock(mutex_);
  revoked_ = true;
}

std::unique_lock<std::mutex> RecordingPermit::take() {
  std::unique_lock lock(mutex_);
  if (!granted_ || revoked_) lock.unlock();
  return lock;
}

void RepeatedWork::run(const Stream& stream, RecordingPermit& permit,
                       const std::function<void()>& enqueue) {
  if (state_ == State::seen) {
    state_ = State::settled;
    if (const auto allowed = permit.take()) record(stream, enqueue);
  }
  if (graph_) return FOURCORNER_CHECK(cudaGraphLaunch(graph_.get(), stream.get()));
  enqueue();
  if (state_ == State::unseen) state_ = State::seen;
}

/// If anything goes wrong there is just no graph: the plain run that follows reports a real fault.
void RepeatedWork::record(const Stream& stream, const std::function<void()>& enqueue) {
  // A longer one takes more time to build than it will save.
  constexpr std::size_t max_nodes = 2000;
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
