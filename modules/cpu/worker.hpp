#pragma once

#include "cpu/features/feature_finder.hpp"
#include "cpu/filter/executor.hpp"
#include "graph/frame_graph.hpp"

namespace fourcorner::cpu {

/// The plans and scratch memory for one frame at a time. It uses as many threads as OpenMP allows
/// the calling one.
class Worker {
 public:
  explicit Worker(ImageAllocator& allocator) : allocator_(allocator) {}

  /// Fills all of the result but its matches.
  Result process(const Submission& submission);

 private:
  /// Throws InputError for samples that are neither numbers nor holes.
  FrameLayout inspect(const Frame& frame, const Options& options);

  ImageAllocator& allocator_;
  Executor executor_;
  motion::FrameMotion<Executor> motion_{executor_, allocator_};
  graph::FrameGraph<Executor> graph_{executor_, motion_};
  graph::FrameMemory<Executor> memory_;
  FeatureFinder finder_;
  filter::FilterLog log_{};
  std::vector<filter::LogEntry> entries_;
  motion::AlignRecord alignment_{};
  std::vector<motion::TrackRecord> tracks_;
};

}  // namespace fourcorner::cpu
