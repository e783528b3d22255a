#pragma once

#include <deque>

#include "cuda/features/feature_finder.hpp"
#include "cuda/filter/executor.hpp"
#include "cuda/runtime/graph.hpp"
#include "cuda/runtime/mirrored_list.hpp"
#include "cuda/runtime/staging.hpp"
#include "graph/frame_graph.hpp"

namespace fourcorner::gpu {

using WindowStorage = std::deque<DeviceBuffer<std::byte>>;

/// What one frame in flight owns.
struct Slot {
  /// The transfers that are part of `work`, so that a small frame takes one launch in all.
  struct Transfers {
    bool fetches = false;
    ListDownloads lists{};
    bool operator==(const Transfers&) const = default;
  };

  Slot();

  const Frame& frame() const { return submission.frame; }
  const Options& options() const { return submission.settings->options; }
  bool is_float() const { return CV_MAT_DEPTH(frame().type()) > CV_16U; }
  bool swaps_colours() const { return submission.delivery && submission.delivery->is_rgb; }
  /// The frame's pixels, where its caller has them.
  algo::Image source() const;
  /// The caller's place for the filtered image; without `data` if it has none.
  algo::Image target() const;
  /// Copies the source in, or the result to the target.
  void copy(const algo::Image& from, const algo::Image& to, const Stream& stream) const;
  /// Finds room for all that the steps read and write, where it can in the caller's own arrays.
  void make_room(FrameLayout layout, bool uses_callers_memory);
  /// The storage is a lane's, since a window for each slot would take too much memory.
  void upload_window(WindowStorage& storage, const Stream& stream);
  /// Copies the frame in, unless the work `fetches` it.
  void upload(const Transfers& in_work, const Stream& stream);
  void upload_mask(const Stream& stream);
  /// Starts the filtered image on its way to `image`, where `take_result` leaves it.
  void download(const cv::Mat& image, const Stream& stream);
  void describe_tracks(const Stream& stream);
  ListDownloads lists() const;
  /// Waits for the work. Throws InputError for samples that are no numbers.
  Result take_result(const Stream& stream, ListKeypoints* later);
  /// Lets go of the caller's memory and the result's.
  void clear();
  /// Its work must be done. Its result and its lists stay.
  void free_images();

  Submission submission;
  Result result;
  graph::FrameMemory<Executor> memory;
  PinnedBuffer<std::uint32_t> non_finite{1};
  PinnedBuffer<FetchableRows> fetched_rows{1};
  FeatureLists features;
  Transfers transfers;
  RepeatedWork work;
  bool has_run = false;              ///< It is false again once the kind of work changes.
  bool has_joined_sequence = false;  ///< The frame may have changed what the next one builds on.
  Event done;

 private:
  Staging staging_;
  DeviceBuffer<std::byte> input_;
  std::array<DeviceBuffer<std::byte>, 3> made_;
  DeviceBuffer<std::byte> mask_;
  /// It is set while `mask_` holds those settings' own.
  std::shared_ptr<const Snapshot> mask_owner_;
  MirroredList<filter::FilterLog> log_;
  MirroredList<filter::LogEntry> entries_;
  MirroredList<motion::AlignRecord> alignment_;
  MirroredList<motion::TrackRecord> tracks_;
  MirroredList<algo::Descriptor> track_descriptors_;
  int track_count_ = 0;
};

}  // namespace fourcorner::gpu
