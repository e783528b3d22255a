#pragma once

#include "core/backend.hpp"
#include "cpu/features/feature_finder.hpp"
#include "cpu/filter/executor.hpp"
#include "filter/frame_filter.hpp"
#include "motion/frame_motion.hpp"

namespace fourcorner::cpu {

/// The plans and scratch memory to filter one frame at a time and find its features. It uses as
/// many threads as OpenMP allows the calling one.
class Workbench {
 public:
  explicit Workbench(ImageAllocator& allocator) : allocator_(allocator) {}

  /// Fills all of the result but its matches.
  Result process(Submission& submission);

 private:
  /// Throws InputError for samples that are neither numbers nor holes.
  FrameLayout inspect(const Frame& frame, const Options& options);
  cv::Mat filter_frame(const cv::Mat& input, FrameLayout layout, const Options& options);
  cv::Mat align(const Submission& submission, const cv::Mat& filtered, Result& result);
  void find_features(const Submission& submission, FrameLayout layout, const cv::Mat& filtered,
                     Result& result);

  ImageAllocator& allocator_;
  Executor executor_;
  filter::FrameFilter<Executor> filter_{executor_};
  filter::Findings findings_{};
  filter::FilterLog log_{};
  Buffer<std::byte> grey_;
  Buffer<std::byte> mask_;
  FeatureFinder finder_;
  motion::FrameMotion<Executor> motion_{executor_, allocator_};
  std::vector<motion::TrackRecord> track_records_;
};

}  // namespace fourcorner::cpu
