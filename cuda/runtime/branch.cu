#include "cuda/runtime/graph.hpp"
#include "cuda/runtime/launch.cuh"

namespace fourcorner::gpu {

#if CUDART_VERSION >= 13000
namespace {

__global__ void decide(cudaGraphConditionalHandle condition, const int* flag) {
  cudaGraphSetConditional(condition, *flag != 0 ? 1 : 0);
}

/// Plans are bound to their stream, so that very stream must turn from one graph to the other.
cudaError_t go_on_in(const Stream& stream, cudaGraph_t graph, const cudaGraphNode_t* after) {
  cudaGraph_t left = nullptr;
  const cudaError_t ended = cudaStreamEndCapture(stream.get(), &left);
  if (ended != cudaSuccess) return ended;
  return cudaStreamBeginCaptureToGraph(stream.get(), graph, after, nullptr,
                                       after != nullptr ? 1 : 0, cudaStreamCaptureModeThreadLocal);
}

}  // namespace

void record_branch(const Stream& stream, const int* flag, const std::function<void()>& enqueue) {
  cudaStreamCaptureStatus status{};
  cudaGraph_t graph = nullptr;
  FOURCORNER_CHECK(cudaStreamGetCaptureInfo(stream.get(), &status, nullptr, &graph));
  if (status != cudaStreamCaptureStatusActive) return enqueue();

  cudaGraphNodeParams branch{};
  branch.type = cudaGraphNodeTypeConditional;
  branch.conditional.type = cudaGraphCondTypeIf;
  branch.conditional.size = 1;
  FOURCORNER_CHECK(cudaGraphConditionalHandleCreate(&branch.conditional.handle, graph));
  launch(decide, 1, 1, stream, branch.conditional.handle, flag);
  const cudaGraphNode_t* before = nullptr;
  std::size_t count = 0;
  FOURCORNER_CHECK(
      cudaStreamGetCaptureInfo(stream.get(), &status, nullptr, nullptr, &before, nullptr, &count));
  cudaGraphNode_t node = nullptr;
  FOURCORNER_CHECK(cudaGraphAddNode(&node, graph, before, nullptr, count, &branch));

  FOURCORNER_CHECK(go_on_in(stream, branch.conditional.phGraph_out[0], nullptr));
  try {
    enqueue();
  } catch (...) {
    go_on_in(stream, graph, &node);
    throw;
  }
  FOURCORNER_CHECK(go_on_in(stream, graph, &node));
}
#else
void record_branch(const Stream& /*stream*/, const int* /*flag*/,
                   const std::function<void()>& enqueue) {
  enqueue();
}
#endif

}  // namespace fourcorner::gpu
