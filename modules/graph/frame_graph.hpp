#pragma once

// The steps of a frame, for either back end. Those bring the memory and the feature finder, move
// the pixels and the lists, and choose when each half runs.
//
//   input -+-> spectrum
//          +-> filter -> align -> grey image, mask -> features -> tracks

#include "algo/orb.hpp"
#include "core/frame_rules.hpp"
#include "filter/frame_filter.hpp"
#include "filter/report.hpp"
#include "motion/frame_motion.hpp"

namespace fourcorner::graph {

/// The images that the steps make.
enum class Made { filtered, aligned, spectrum };

/// One frame's part of the executor's memory.
template <class Executor>
struct FrameMemory {
  /// Asks `room(made, type)` for each image that the settings make of a frame of that type.
  template <class Room>
  void make_room(const Options& options, int type, Room room) {
    const int result = filtered_type(type, options);
    filtered = changes_pixels(type, options) ? room(Made::filtered, result) : input;
    aligned = warps(options) ? room(Made::aligned, result) : algo::Image{};
    spectrum =
        options.output.saves(Product::spectrum) ? room(Made::spectrum, CV_8U) : algo::Image{};
  }
  const algo::Image& result() const { return aligned.data != nullptr ? aligned : filtered; }

  // The back end sets these.
  FrameLayout layout{};
  algo::Image input{};
  std::vector<algo::Image> window{};
  algo::Plane<std::uint8_t> mask{};
  filter::FilterLog* log = nullptr;
  filter::LogEntry* entries = nullptr;
  motion::AlignRecord* alignment = nullptr;
  motion::TrackRecord* tracks = nullptr;

  algo::Image filtered{};
  algo::Image aligned{};
  algo::Image spectrum{};
  filter::Buffer<Executor, std::byte> grey{};
  filter::Buffer<Executor, std::byte> narrowed_mask{};
  filter::Buffer<Executor, std::uint8_t> mask_within_rim{};
  filter::Buffer<Executor, std::byte> measured{};
  filter::Buffer<Executor, filter::FilterLog> unread_log{};
  filter::Buffer<Executor, filter::LogEntry> unread_entries{};
  motion::TrackedFrame searched{};
};

/// Tracks compare grey levels from frame to frame.
inline bool holds_range(const Submission& submission) {
  return submission.tracks &&
         detection_range(submission.frame.type(), submission.settings->options).automatic();
}

/// `find(grey, mask)` finds a frame's features, and returns its CornerList.
template <class Executor>
class FrameGraph {
 public:
  FrameGraph(Executor& executor, motion::FrameMotion<Executor>& motion)
      : executor_(executor), filter_(executor), motion_(motion) {}

  /// See `FrameFilter::inspect`.
  void inspect(const Options& options, FrameLayout layout, const algo::Image& input,
               std::uint32_t* count) {
    filter_.inspect(options, layout, input, count);
  }

  /// The steps that keep nothing from frame to frame. Given the same memory they queue the same
  /// work, which can therefore be replayed.
  template <class Find>
  void run_alone(const Submission& submission, FrameMemory<Executor>& memory, Find find) {
    const Options& options = submission.settings->options;
    if (memory.spectrum.data != nullptr)
      filter_.draw_spectrum(options, memory.layout, memory.input, memory.spectrum);
    if (changes_pixels(submission.frame.type(), options)) {
      filter::Surroundings around{memory.window};
      around.counts_clipped = submission.counts_clipped;
      around.measures_change = submission.measures_change;
      around.entries = memory.entries;
      if (const FrameContext* const context = submission.frame.context.get()) {
        around.before = context->before;
        if (!context->sums.empty()) around.sums = context->sums.data();
      }
      filter_.apply(options, memory.layout, memory.input, memory.filtered, memory.log, around);
    }
    if (!submission.align && !holds_range(submission))
      detect(submission, memory.layout, memory.input, memory, find);
  }

  /// The steps that build on the sequence's earlier frames, and so must come in their order.
  template <class Find>
  void run_in_sequence(const Submission& submission, FrameMemory<Executor>& memory, Find find) {
    const Frame& frame = submission.frame;
    if (submission.align) {
      // Aligning makes holes of its own, whatever was known of the input.
      const FrameLayout layout(frame.info);
      motion_.align(submission.settings,
                    {memory.input, memory.filtered, layout, memory.mask, frame.time,
                     for_measuring(submission, layout, memory)},
                    frame.alignment, *submission.align, memory.alignment, memory.aligned);
      detect(submission, layout, memory.aligned, memory, find);
    } else if (holds_range(submission)) {
      detect(submission, memory.layout, memory.input, memory, find);
    }
    if (submission.tracks)
      motion_.prepare_tracking(executor_, submission.settings->options.features, memory.searched);
  }

  /// It comes last, and is queued by the motion's executor.
  void track(const Submission& submission, FrameMemory<Executor>& memory) {
    if (submission.tracks)
      motion_.track(submission.settings->options.features, memory.searched,
                    submission.track_requests, *submission.tracks, memory.tracks);
  }

 private:
  algo::Image for_measuring(const Submission& submission, FrameLayout layout,
                            FrameMemory<Executor>& memory) {
    const std::optional<Options>& options = submission.settings->for_aligning;
    const algo::Image& source =
        submission.settings->fixed_pattern.empty() ? memory.filtered : memory.input;
    if (!options || submission.frame.alignment) return source;
    algo::Image copy = algo::aligned_layout(source.size, source.channels, source.depth);
    memory.measured.reserve(copy.row_bytes * copy.size.height);
    copy.data = memory.measured.data();
    memory.unread_log.reserve(1);
    memory.unread_entries.reserve(filter::log_capacity(*options, copy.size, copy.channels));
    filter::Surroundings around;
    around.entries = memory.unread_entries.data();
    filter_.apply(*options, layout, source, copy, memory.unread_log.data(), around);
    return copy;
  }

  filter::HeldRange held_range(const Submission& submission) {
    if (!holds_range(submission)) return {nullptr, false, submission.settings->calm_range};
    cv::Mat& range = submission.tracks->range;
    const bool is_filled = !range.empty();
    if (!is_filled) range = motion_.allocator().allocate({filter::HeldRange::bytes, 1}, CV_8U);
    return {range.data, is_filled};
  }

  /// `holed` is the image whose holes count.
  template <class Find>
  void detect(const Submission& submission, FrameLayout layout, const algo::Image& holed,
              FrameMemory<Executor>& memory, Find find) {
    const Options& options = submission.settings->options;
    if (!detects(options)) return;
    const ValueRange range = detection_range(submission.frame.type(), options);
    const algo::Image image = filter_.detection_image(
        options, range, layout, holed, memory.result(), memory.grey, held_range(submission));
    const auto grey = image.channel(0).as<std::uint8_t>();
    auto mask = filter_.detection_mask(options, layout, holed, memory.mask, memory.narrowed_mask);
    if (submission.align) {
      memory.mask_within_rim.reserve(grey.size.area());
      const algo::Plane<std::uint8_t> within{memory.mask_within_rim.data(), grey.size,
                                             grey.size.width};
      motion_.mask_rim(options.features, memory.alignment, mask, within);
      mask = within;
    }
    memory.searched = {grey, mask, find(grey, mask)};
  }

  Executor& executor_;
  filter::FrameFilter<Executor> filter_;
  motion::FrameMotion<Executor>& motion_;
};

/// Puts what the steps have recorded, once that is in the host's memory, into the result.
inline void read_records(const Submission& submission, const filter::FilterLog& log,
                         std::span<const filter::LogEntry> entries,
                         const motion::AlignRecord& alignment,
                         std::span<const motion::TrackRecord> track_records, Result& result) {
  const Options& options = submission.settings->options;
  if (filter::keeps_log(options)) filter::report(entries, options, result);
  if (submission.counts_clipped) result.clipped = log.clipped.total();
  if (submission.measures_change)
    result.change = {log.change.count, log.change.sum, log.change.squares,
                     log.change.squared_change};
  if (aligns(options)) {
    result.alignment = motion::alignment_of(alignment);
    if (const std::optional<Alignment>& given = submission.frame.alignment)
      std::tie(result.alignment->dz, result.alignment->crop) = std::tie(given->dz, given->crop);
  }
  if (tracks(options)) result.tracks = motion::tracks_of(track_records);
}

/// `by_slot` has a descriptor for each slot, whether it holds a track or not.
inline void add_descriptors(std::span<const algo::Descriptor> by_slot, Result& result) {
  result.track_descriptors.create(static_cast<int>(result.tracks.size()), sizeof(algo::Descriptor),
                                  CV_8U);
  for (int i = 0; i < result.track_descriptors.rows; ++i)
    std::memcpy(result.track_descriptors.ptr(i), &by_slot[motion::slot_of(result.tracks[i].id)],
                sizeof(algo::Descriptor));
}

}  // namespace fourcorner::graph
