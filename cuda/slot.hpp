#pragma once

#include "core/backend.hpp"
#include "cuda/features/feature_finder.hpp"
#include "cuda/runtime/graph.hpp"
#include "cuda/runtime/mirrored_list.hpp"
#include "filter/frame_filter.hpp"
#include "motion/frame_motion.hpp"

namespace fourcorner::gpu {

/// What one frame in flight owns.
struct Slot {
  Slot();

  const Options& options() const { return settings->options; }
  bool is_float() const { return CV_MAT_DEPTH(result.input.type()) > CV_16U; }
  bool matches() const { return options().features.match.against != MatchTarget::none; }

  /// The frame's pixels, where its caller has them.
  algo::Image source() const;
  /// The caller's place for the filtered image; without `data` if it has none.
  algo::Image target() const;
  /// Copies the source in, or the result to the target.
  void copy(const algo::Image& from, const algo::Image& to, const Stream& stream) const;
  /// Whether kernels can use the source or the target in place of a copy.
  bool can_use(const algo::Image& image) const;
  /// Where the last step that changes pixels writes: the target if it can, or else `storage`.
  algo::Image room_for_result(DeviceBuffer<std::byte>& storage, bool is_last) const;
  algo::Image spectrum_image();
  algo::Plane<std::uint8_t> upload_mask(const Stream& stream);

  ListDownloads lists() const;
  /// Waits for the work. Throws InputError for samples that are no numbers.
  Result take_result(const Stream& stream);

  Result result;
  std::shared_ptr<const Snapshot> settings;
  std::optional<Delivery> delivery;
  bool uses_callers_memory = false;  ///< Never with graphs, whose addresses are fixed.
  DeviceBuffer<std::byte> input;
  DeviceBuffer<std::byte> filtered;
  DeviceBuffer<std::byte> grey;
  DeviceBuffer<std::byte> spectrum;
  DeviceBuffer<std::byte> mask;
  std::shared_ptr<const Snapshot> mask_owner;  ///< Set while `mask` holds those settings' own.
  DeviceBuffer<std::byte> narrowed_mask;
  PinnedBuffer<filter::Findings> findings{1};
  MirroredList<filter::FilterLog> log;
  FeatureLists features;
  DeviceBuffer<std::byte> aligned;
  MirroredList<motion::AlignRecord> alignment;
  MirroredList<motion::TrackRecord> tracks;
  int track_count = 0;
  RepeatedWork work;
  bool has_run = false;  ///< With the present key.
  Event done;

  /// The transfers that are part of `work`, so that a small frame takes one launch in all.
  struct Transfers {
    bool fetches = false;
    ListDownloads lists{};
    bool operator==(const Transfers&) const = default;
  } transfers;
  PinnedBuffer<FetchableRows> fetched_rows{1};

  // Of the buffers above. They hold for as long as the work repeats.
  algo::Image filtered_view;
  algo::Image result_view;  ///< The same, or the aligned image.
  motion::TrackedFrame searched{};
};

}  // namespace fourcorner::gpu
