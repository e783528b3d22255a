#pragma once

#include "batch/progress.hpp"
#include "batch/write/writer_pool.hpp"

namespace fourcorner::batch {

/// One trip of some inputs through the stages, from the readers to the writers.
struct Pass {
  StageInputs inputs;
  int writers = 1;
  WriterPool::Open open_writer{};
  WriterPool::Report report{};
  /// Called for each event in turn. What it refuses is only there to be matched with.
  std::function<bool(const StageEvent&)> admits{};
};

/// Adds its times to `summary`, and marks that if it was stopped.
void run_pass(const Pass& pass, Processor& processor, Progress& progress,
              const std::stop_token& stop, BatchSummary& summary);

/// Whether a frame's result had better stay on the GPU, which then encodes or converts it.
bool is_finished_on_gpu(const Options& options, const SourceInfo& source, const Frame& frame);
/// A driver allows only a few such encoders at once, so videos then take turns.
bool takes_hardware_encoder(const WriterSetup& setup);
/// What the readers are to make of YUV video.
VideoPlanes planes_for(const Options& options);

}  // namespace fourcorner::batch
