#pragma once

#include <memory>

#include "algo/fast.hpp"
#include "core/backend.hpp"
#include "core/frame_layout.hpp"
#include "motion/records.hpp"

namespace fourcorner::motion {

template <class Executor>
class Aligner;
template <class Executor>
class Tracker;

// These point into the executor's memory. A mask's `data` may be null.

struct AlignedFrame {
  algo::Image input;  ///< It is used only to find the holes.
  algo::Image filtered;
  FrameLayout layout;
  algo::Plane<std::uint8_t> mask;
  double time = 0;
  algo::Image measured = filtered;  ///< It may have lost interference that the result keeps.
};

struct CornerList {
  const algo::Corner* corners = nullptr;
  const std::uint32_t* count = nullptr;
  int max_count = 0;
};

struct TrackedFrame {
  algo::Plane<std::uint8_t> grey;
  algo::Plane<std::uint8_t> mask;
  CornerList corners;
  cv::Mat pyramid{};
  /// It keeps the blocks that tracking reads from being used again while the frame is under way.
  TrackMemory earlier{};
};

/// Aligns frames and tracks their corners. Those of a sequence must come in order. The definitions
/// are in frame_motion_impl.hpp.
template <class Executor>
class FrameMotion {
 public:
  /// `allocator` gives the executor's kind of memory, which only that executor may use again.
  FrameMotion(Executor& executor, ImageAllocator& allocator);
  ~FrameMotion();

  /// Fills `record`, from `given` if that is set. Draws `aligned` unless its `data` is null.
  void align(const std::shared_ptr<const Snapshot>& settings, const AlignedFrame& frame,
             const std::optional<Alignment>& given, AlignMemory& memory, AlignRecord* record,
             const algo::Image& aligned);
  /// Copies `given`, which may be null, but for where a corner would lie on the aligned frame's
  /// rim.
  void mask_rim(const FeatureOptions& features, const AlignRecord* record,
                algo::Plane<std::uint8_t> given, algo::Plane<std::uint8_t> mask);
  ImageAllocator& allocator() const { return allocator_; }
  /// Makes the frame's pyramid. That needs no earlier frame, so any executor may do it.
  void prepare_tracking(Executor& executor, const FeatureOptions& features, TrackedFrame& frame);
  /// Fills `track_capacity` records.
  void track(const FeatureOptions& features, TrackedFrame& frame, const TrackRequests& requests,
             TrackMemory& memory, TrackRecord* records);

 private:
  Executor& executor_;
  ImageAllocator& allocator_;
  std::unique_ptr<Aligner<Executor>> aligner_;
  std::unique_ptr<Tracker<Executor>> tracker_;
};

}  // namespace fourcorner::motion
