#pragma once

// One source file of each back end includes this, and instantiates FrameMotion for its executor.

#include "motion/align/aligner.hpp"
#include "motion/track/tracker.hpp"

namespace fourcorner::motion {

template <class Executor>
FrameMotion<Executor>::FrameMotion(Executor& executor, ImageAllocator& allocator)
    : executor_(executor), allocator_(allocator) {}

template <class Executor>
FrameMotion<Executor>::~FrameMotion() = default;

template <class Executor>
void FrameMotion<Executor>::align(const std::shared_ptr<const Snapshot>& settings,
                                  const AlignedFrame& frame, const std::optional<Alignment>& given,
                                  AlignMemory& memory, AlignRecord* record,
                                  const algo::Image& aligned) {
  if (!aligner_) aligner_ = std::make_unique<Aligner<Executor>>(executor_, allocator_);
  if (given) {
    put(executor_, record_of(*given), record);
  } else {
    aligner_->measure(settings, frame, memory, record);
  }
  if (aligned.data != nullptr) aligner_->warp(settings->options, frame, record, aligned);
}

template <class Executor>
void FrameMotion<Executor>::mask_rim(const FeatureOptions& features, const AlignRecord* record,
                                     algo::Plane<std::uint8_t> given,
                                     algo::Plane<std::uint8_t> mask) {
  // FAST's ring and a pixel more, on the coarsest level that is searched.
  const double scale =
      features.detector == Detector::orb ? std::pow(features.scale, features.levels - 1) : 1;
  draw_rim_mask(executor_, record, static_cast<float>(4 * scale), given, mask);
}

template <class Executor>
void FrameMotion<Executor>::prepare_tracking(Executor& executor, const FeatureOptions& features,
                                             TrackedFrame& frame) {
  const Extent size = frame.grey.size;
  const int levels = count_levels(size, features.tracker.levels);
  frame.pyramid.release();
  frame.earlier = {};
  frame.pyramid = allocator_.allocate({static_cast<int>(Pyramid::length(size, levels)), 1}, CV_32F);
  const Pyramid pyramid(frame.pyramid.ptr<float>(), size, levels);
  load_grey(executor, frame.grey, pyramid.levels[0]);
  shrink_levels(executor, pyramid);
}

template <class Executor>
void FrameMotion<Executor>::track(const FeatureOptions& features, TrackedFrame& frame,
                                  const TrackRequests& requests, TrackMemory& memory,
                                  TrackRecord* records) {
  if (!tracker_) tracker_ = std::make_unique<Tracker<Executor>>();
  frame.earlier = memory;
  tracker_->track(executor_, allocator_, features, frame, requests, memory, records);
}

}  // namespace fourcorner::motion
