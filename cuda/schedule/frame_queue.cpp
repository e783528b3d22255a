#include "cuda/schedule/frame_queue.hpp"

#include "algo/mat_view.hpp"

namespace fourcorner::gpu {

Lane& FrameQueue::lane(std::size_t index) {
  while (streams_.size() <= index) streams_.emplace_back();
  while (lanes_.size() <= index) lanes_.emplace_back(streams_[lanes_.size()], motion_);
  return lanes_[index];
}

bool FrameQueue::turn_to(const Slot& slot, const FrameLayout& layout) {
  const Frame& frame = slot.frame();
  Kind kind{slot.submission.settings,
            frame.size(),
            frame.type(),
            !frame.mask.empty(),
            slot.submission.counts_clipped,
            slot.submission.measures_change,
            layout,
            {window_of(frame).size(), frame.context ? frame.context->before : 0}};
  // A graph would replay the points that a frame has brought.
  if (!std::exchange(had_points_, frame.keypoints.has_value()) && !had_points_ && kind == kind_)
    return false;
  kind_ = std::move(kind);
  // Other work may move the buffers that the graphs point into.
  for (Slot& each : slots) {
    each.work.forget();
    each.has_run = false;
  }
  return true;
}

/// Motion and matching stay out of the graph: whose state they read changes as inputs interleave.
void FrameQueue::process(Slot& slot, Lane& lane, bool inspects, const Stream& downloads) {
  const TraceScope trace("process");
  const Options& options = slot.options();
  const auto find = [&](algo::Plane<std::uint8_t> grey, algo::Plane<std::uint8_t> mask) {
    const auto& given = slot.frame().keypoints;
    given ? lane.finder.describe(grey, options.features, *given, slot.features)
          : lane.finder.find(grey, mask, options.features, slot.features);
    return slot.features.corners();
  };
  slot.upload_window(lane.window, lane.stream);
  slot.upload_mask(lane.stream);
  slot.work.run(lane.stream, *permit, [&] {
    const algo::Image& input = slot.memory.input;
    if (slot.transfers.fetches) fetch_image(slot.fetched_rows.data(), input, lane.stream);
    if (inspects) lane.graph.inspect(options, slot.memory.layout, input, slot.non_finite.data());
    lane.graph.run_alone(slot.submission, slot.memory, find);
    download_lists(slot.transfers.lists, lane.stream);
  });
  slot.has_run = true;
  const Submission& given = slot.submission;
  slot.has_joined_sequence = given.align || given.tracks || given.sequence;
  lane.graph.run_in_sequence(slot.submission, slot.memory, find);
  const Stream& moving = slot.submission.tracks ? first_stream() : lane.stream;
  if (&moving != &lane.stream) moving.follow(lane.stream);
  lane.graph.track(slot.submission, slot.memory);
  if (describes_tracks(options)) slot.describe_tracks(moving);
  // Matching has one stream, since it links frames of different lanes.
  if (matches(options)) matching_.follow(moving);
  matcher_.match(slot.submission.settings, slot.submission.sequence.get(), slot.features);
  const Stream& last = matches(options) ? matching_ : moving;
  if (&downloads != &last) downloads.follow(last);
  send_back(slot, downloads);
}

void FrameQueue::send_back(Slot& slot, const Stream& stream) {
  const TraceScope trace("download");
  if (const algo::Image target = slot.target(); target.data != nullptr) {
    slot.copy(slot.memory.result(), target, stream);
  } else if (wants_filtered(slot.options())) {
    const int type = filtered_type(kind_.type, slot.options());
    if (slot.submission.keeps_on_device) {
      // It is a copy even on the device, since the slot's graph writes to the same place each time.
      const cv::Mat copy = device_pool_.allocate(kind_.size, type);
      slot.result.device_filtered = lend(copy);
      copy_image(slot.memory.result(), algo::view_of(copy), stream);
    } else {
      slot.download(pinned_pool.allocate(kind_.size, type), stream);
    }
  }
  if (slot.memory.spectrum.data != nullptr) {
    slot.result.spectrum = pinned_pool.allocate(kind_.size, CV_8U);
    copy_image(slot.memory.spectrum, algo::view_of(slot.result.spectrum), stream);
  }
  if (slot.transfers.lists.size == 0) download_lists(slot.lists(), stream);
  stream.record(slot.done);
}

void FrameQueue::drain() noexcept {
  for (const Stream* stream : {&upload, &matching_, &download}) stream->synchronize_unchecked();
  for (const Stream& stream : streams_) stream.synchronize_unchecked();
  for (const std::size_t index : in_flight) slots[index].done.synchronize_unchecked();
  kind_ = {};
}

void FrameQueue::shed(bool all) {
  free_bytes = 0;
  for (Slot& each : slots) each.free_images();
  while (lanes_.size() > (all ? 0 : 1)) lanes_.pop_back();
}

}  // namespace fourcorner::gpu
