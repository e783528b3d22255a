#pragma once

// The two ways of queueing a frame. Each follows its plan from plans.hpp.

#include <utility>

#include "cuda/schedule/frame_queue.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner::gpu {

inline cudaStream_t stream_of(const Frame& frame) {
  return static_cast<cudaStream_t>(frame.device_image.stream);
}

class LaneScheduler {
 public:
  void queue(FrameQueue& frames, std::size_t index) {
    Slot& slot = frames.slots.at(index);
    const Frame& frame = slot.frame();
    const FrameLayout layout(frame.info);
    const bool is_new_kind = frames.turn_to(slot, layout);
    if (is_new_kind) overlapping_frames_ = 0;
    if (!frames.in_flight.empty()) ++overlapping_frames_;
    slot.make_room(layout, false);
    const algo::Image& input = slot.memory.input;
    const LanePlan plan = plan_lane(
        {index, frame.size().area(), input.row_bytes * input.size.height, overlapping_frames_,
         measures_motion(slot.options()), matches(slot.options()), slot.swaps_colours(),
         slot.has_run, window_of(frame).size(),
         slot.submission.tracks && !slot.submission.align && !graph::holds_range(slot.submission),
         frames.free_bytes});
    // A slot's graph belongs to one lane.
    if (std::exchange(lanes_, plan.lanes) != plan.lanes) {
      for (Slot& each : frames.slots) each.work.forget();
    }
    Lane& lane = frames.lane(plan.lane);
    // Aligning gives its blocks back while the first stream still works on them.
    if (is_new_kind && plan.lanes == 1 && plan.lane > 0) lane.stream.follow(frames.first_stream());
    const Stream& uploads = plan.lane_copies ? lane.stream : frames.upload;
    if (frame.on_device() && !frame.device_image.is_ready) uploads.follow(stream_of(frame));
    const auto rows = plan.fetches ? fetchable_rows(slot.source(), frames.device) : std::nullopt;
    if (rows) *slot.fetched_rows.data() = *rows;
    slot.upload({rows.has_value(), plan.lists_in_work ? slot.lists() : ListDownloads{}}, uploads);
    if (!plan.lane_copies) lane.stream.follow(frames.upload);
    frames.process(slot, lane, true, plan.lane_copies ? lane.stream : frames.download);
  }

 private:
  std::size_t lanes_ = 1;
  std::int64_t overlapping_frames_ = 0;
};

class StreamScheduler {
 public:
  void queue(FrameQueue& frames, std::size_t index, bool may_have_graphs) {
    Slot& slot = frames.slots.at(index);
    const Options& options = slot.options();
    const bool has_window = !window_of(slot.frame()).empty();
    const StreamPlan plan =
        plan_in_stream({slot.is_float(), may_have_graphs, last_had_nan_,
                        has_window || measures_motion(options) || matches(options)});
    Lane& lane = frames.lane(0);
    // The frame before shares the lane's memory, and may be on another stream.
    if (!frames.in_flight.empty())
      lane.stream.follow(frames.slots.at(frames.in_flight.back()).done);
    FrameLayout layout(slot.frame().info);
    const auto work = [&] {
      frames.turn_to(slot, layout);
      slot.make_room(layout, plan.uses_callers_memory);
      slot.upload({}, lane.stream);
      frames.process(slot, lane, false, lane.stream);
    };
    if (!plan.inspects) return work();

    Lane& aside = frames.lane(1);
    const auto count_non_finite = [&](bool works_meanwhile) {
      aside.graph.inspect(options, layout, slot.source(), slot.non_finite.data());
      if (works_meanwhile) work();
      aside.stream.synchronize();
      return *slot.non_finite.data();
    };
    aside.stream.follow(lane.stream);
    layout.lacks_nan = true;
    last_had_nan_ = count_non_finite(plan.guesses) > 0;
    if (plan.guesses && !last_had_nan_) return;
    layout.lacks_nan = !last_had_nan_ && !has_window;
    if (const std::uint32_t count = last_had_nan_ ? count_non_finite(false) : 0; count > 0)
      throw_non_finite(count, options);
    work();
  }

 private:
  bool last_had_nan_ = false;
};

}  // namespace fourcorner::gpu
