#pragma once

#include <benchmark/benchmark.h>

#include <chrono>

#include "algo/mat_view.hpp"
#include "cuda/runtime/buffer.hpp"
#include "cuda/runtime/graph.hpp"
#include "cuda/runtime/transfer.hpp"
#include "filter/frame_filter.hpp"

namespace fourcorner::bench {

inline algo::Image upload(const cv::Mat& image, gpu::DeviceBuffer<std::byte>& storage,
                          const gpu::Stream& stream) {
  const algo::Image host = algo::view_of(image);
  const algo::Image device = filter::image_in(storage, host.size, host.channels, host.depth);
  gpu::copy_image(host, device, stream);
  return device;
}

/// Times `enqueue` as the device sees it, replayed as a graph as in the pipeline. A run of calls is
/// queued, so that their launches overlap with the work. Register it with UseManualTime.
inline void time_on_device(benchmark::State& state, const gpu::Stream& stream,
                           const std::function<void()>& enqueue) {
  constexpr int run = 50;
  gpu::RecordingPermit permit;
  permit.grant();
  gpu::RepeatedWork work;
  for (int i = 0; i < 2; ++i) work.run(stream, permit, enqueue);
  stream.synchronize();
  while (state.KeepRunningBatch(run)) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < run; ++i) work.run(stream, permit, enqueue);
    stream.synchronize();
    state.SetIterationTime(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
}

}  // namespace fourcorner::bench
