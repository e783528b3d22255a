#include "cuda/backend.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

#include "algo/mat_view.hpp"
#include "core/frame_pool.hpp"
#include "core/frame_rules.hpp"
#include "cuda/decode/decoders.hpp"
#include "cuda/encode/encoders.hpp"
#include "cuda/features/feature_finder.hpp"
#include "cuda/features/matcher.hpp"
#include "cuda/filter/executor.hpp"
#include "cuda/runtime/mirrored_list.hpp"
#include "cuda/runtime/pools.hpp"
#include "filter/frame_filter.hpp"
#include "filter/report.hpp"
#include "motion/frame_motion.hpp"

namespace fourcorner::gpu {
namespace {

constexpr std::size_t frames_in_flight = 8;

/// Of all the frames that are worked on at once, since each lane has scratch memory of its own.
constexpr int max_pixels_at_once = 1 << 24;
/// A further lane has to make its own plans, which pays only if the same work goes on.
constexpr int frames_before_spreading = 16;
/// Up to here, a call to the driver takes longer than the copy that it starts.
constexpr std::size_t max_fetched_bytes = 1 << 19;

/// A stream, with the plans and scratch memory for the frames that pass through it in turn. Many
/// kernels are too small to fill the GPU, so several lanes do more than one.
struct Lane {
  Stream stream;
  Executor executor{stream};
  filter::FrameFilter<Executor> filter{executor};
  FeatureFinder finder{stream};
};

/// What one frame in flight owns.
struct Slot {
  Result result;
  std::shared_ptr<const Snapshot> settings;
  DeviceBuffer<std::byte> input;
  DeviceBuffer<std::byte> filtered;
  DeviceBuffer<std::byte> grey;
  DeviceBuffer<std::byte> spectrum;
  DeviceBuffer<std::byte> mask;
  std::shared_ptr<const Snapshot> mask_owner;  ///< Set while `mask` holds those settings' own.
  DeviceBuffer<std::byte> narrowed_mask;
  MirroredList<filter::Findings> findings;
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

/// Frames that agree in this take the same kernels, with the same arguments.
struct WorkKey {
  std::shared_ptr<const Snapshot> settings;
  cv::Size size;
  int type = 0;
  bool has_mask = false;
  FrameLayout layout{};
  bool operator==(const WorkKey&) const = default;
};

bool is_float(const Frame& frame) { return CV_MAT_DEPTH(frame.type()) > CV_16U; }

algo::Image source_of(const Frame& frame) {
  if (!frame.on_device()) return algo::view_of(frame.image);
  const DeviceImage& image = frame.device_image;
  return algo::view_of(cv::Mat(image.size, image.type, const_cast<void*>(image.data), image.step));
}

algo::Image spectrum_image(Slot& slot, algo::Extent size) {
  return filter::image_in(slot.spectrum, size, 1, algo::Depth::u8);
}

bool matches(const Slot& slot) {
  return slot.settings->options.features.match.against != MatchTarget::none;
}

ListDownloads lists_of(const Slot& slot) {
  const Options& options = slot.settings->options;
  ListDownloads lists;
  if (filter::keeps_log(options)) lists.add(slot.log.download());
  if (is_float(slot.result.input)) lists.add(slot.findings.download());
  if (options.features.detector != Detector::none)
    slot.features.add_downloads(options.features, lists);
  if (aligns(options)) lists.add(slot.alignment.download());
  if (tracks(options)) lists.add(slot.tracks.download());
  return lists;
}

class CudaBackend : public Backend {
 public:
  CudaBackend(int device, std::string name) : device_(device), name_(std::move(name)) {
    for (Slot& slot : slots_) {
      slot.findings.reserve(1);
      slot.log.reserve(1);
      slot.alignment.reserve(1);
    }
  }
  ~CudaBackend() override { drain(); }

  BackendChoice kind() const override { return BackendChoice::cuda; }
  std::string device_name() const override { return name_; }
  ImageAllocator& allocator() override { return pool_; }
  std::shared_ptr<DeviceDecoders> decoders() override { return decoders_; }
  std::shared_ptr<DeviceEncoders> encoders() override { return encoders_; }
  void allow_graphs() override { permit_->grant(); }
  std::shared_ptr<void> dedicate_thread() override {
    return std::make_shared<DeviceScope>(device_);
  }
  /// An error that spoils the context comes back from every later call, also from one that has no
  /// work to fail on.
  void check_usable() const override {
    const DeviceScope device(device_);
    const cudaError_t status = cudaStreamQuery(upload_.get());
    if (status != cudaErrorNotReady) FOURCORNER_CHECK(status);
  }
  std::size_t capacity() const override { return frames_in_flight; }

  void submit(Submission submission) override {
    const DeviceScope device(device_);
    // The first that is free, so that memory goes only to as many as are really in flight.
    std::size_t index = 0;
    while (std::find(queue_.begin(), queue_.end(), index) != queue_.end()) ++index;
    Slot& slot = slots_.at(index);
    slot.result = {.input = std::move(submission.frame)};
    slot.settings = std::move(submission.settings);
    const Frame& queued = slot.result.input;
    WorkKey key{slot.settings, queued.size(), queued.type(), !queued.mask.empty(),
                FrameLayout(queued.info)};
    if (key != key_) start_over(std::move(key));
    try {
      if (!queue_.empty() && ++overlapping_frames_ == frames_before_spreading) spread();
      Lane& lane = *lanes_[index % lane_count_];
      // With so many lanes, transfers overlap without streams of their own.
      const bool lane_copies = lane_count_ >= 4;
      const algo::Image input = upload(slot, lane_copies, lane_copies ? lane.stream : upload_);
      if (!lane_copies) lane.stream.follow(upload_);
      process(slot, lane, input, submission);
      match(slot, submission.sequence.get(), lane.stream);
      const Stream& last = matches(slot) ? matching_ : lane.stream;
      const Stream& leaving = lane_copies ? lane.stream : download_;
      if (&leaving != &last) leaving.follow(last);
      download(slot, submission.keeps_on_device, leaving);
    } catch (...) {
      // Part of the work may be queued, and must end before the slot is used again.
      drain();
      start_over({});
      slot.result = {};
      throw;
    }
    queue_.push_back(index);
  }

  Result collect() override {
    const DeviceScope device(device_);
    const TraceScope trace("collect");
    Slot& slot = slots_.at(queue_.front());
    queue_.pop_front();
    slot.done.synchronize();
    Result result = std::exchange(slot.result, {});
    const FeatureOptions& features = slot.settings->options.features;
    if (is_float(result.input)) {
      const std::uint32_t non_finite = slot.findings.items(1, download_).front().non_finite_samples;
      if (non_finite > 0) throw_non_finite(non_finite, slot.settings->options);
    }
    if (filter::keeps_log(slot.settings->options))
      filter::report(slot.log.items(1, download_).front(), slot.settings->options, result);
    if (features.detector != Detector::none) slot.features.fill(features, download_, result);
    if (aligns(slot.settings->options))
      result.alignment = motion::alignment_of(slot.alignment.items(1, download_).front());
    if (tracks(slot.settings->options))
      result.tracks = motion::tracks_of(slot.tracks.items(slot.track_count, download_));
    return result;
  }

 private:
  /// Other work may move the buffers that the graphs point into.
  void start_over(WorkKey key) {
    key_ = std::move(key);
    lane_count_ = 1;
    overlapping_frames_ = 0;
    for (Slot& slot : slots_) {
      slot.work.forget();
      slot.has_run = false;
    }
  }

  /// A slot's graph belongs to one lane.
  void spread() {
    // Each of these frames builds on the one before.
    if (measures_motion(key_.settings->options)) return;
    const std::size_t count =
        std::clamp<std::size_t>(max_pixels_at_once / key_.size.area(), 1, frames_in_flight);
    if (count == 1) return;
    while (lanes_.size() < count) lanes_.push_back(std::make_unique<Lane>());
    lane_count_ = count;
    for (Slot& slot : slots_) slot.work.forget();
  }

  /// Where the `lane_copies`, it leaves a small frame's transfers to the slot's work.
  algo::Image upload(Slot& slot, bool lane_copies, const Stream& stream) const {
    const TraceScope trace("upload");
    const Frame& frame = slot.result.input;
    if (frame.on_device() && !frame.device_image.is_ready)
      stream.follow(static_cast<cudaStream_t>(frame.device_image.stream));
    const algo::Image source = source_of(frame);
    const algo::Image input =
        filter::image_in(slot.input, source.size, source.channels, source.depth);
    const bool is_one_launch =
        lane_copies && input.row_bytes * input.size.height <= max_fetched_bytes;
    const auto rows = is_one_launch ? fetchable_rows(source, device_) : std::nullopt;
    if (rows) {
      *slot.fetched_rows.data() = *rows;
    } else {
      copy_image(source, input, stream);
    }
    Slot::Transfers transfers{.fetches = rows.has_value()};
    // Only a run with these settings makes room for the lists. A long list moves that room.
    if (is_one_launch && !matches(slot) && slot.has_run) transfers.lists = lists_of(slot);
    if (std::exchange(slot.transfers, transfers) != transfers) slot.work.forget();
    return input;
  }

  /// Motion stays out of the graph: whose state it reads changes as inputs interleave.
  void process(Slot& slot, Lane& lane, const algo::Image& input, const Submission& submission) {
    const TraceScope trace("process");
    const Options& options = slot.settings->options;
    const bool detects = options.features.detector != Detector::none;
    const auto mask =
        detects || submission.align ? upload_mask(slot, lane.stream) : algo::Plane<std::uint8_t>{};
    slot.work.run(lane.stream, *permit_, [&] {
      if (slot.transfers.fetches) fetch_image(slot.fetched_rows.data(), input, lane.stream);
      filter_frame(slot, lane, input);
      if (detects && !submission.align) detect(slot, lane, input, mask);
      download_lists(slot.transfers.lists, lane.stream);
    });
    slot.has_run = true;
    if (submission.align) {
      align(slot, input, mask, *submission.align);
      if (detects) detect(slot, lane, slot.result_view, mask);
    }
    if (!submission.tracks) return;
    slot.track_count = motion::track_capacity(options.features, input.size);
    motion_.track(options.features, slot.searched, *submission.tracks,
                  slot.tracks.reserve(slot.track_count));
  }

  void filter_frame(Slot& slot, Lane& lane, const algo::Image& input) const {
    const Options& options = slot.settings->options;
    const FrameLayout layout = key_.layout;
    lane.filter.inspect(options, layout, input, slot.findings.device_data());
    if (options.output.saves(Product::spectrum))
      lane.filter.draw_spectrum(options, layout, input, spectrum_image(slot, input.size));
    slot.filtered_view = input;
    if (changes_pixels(key_.type, options)) {
      const int type = filtered_type(key_.type, options);
      slot.filtered_view =
          filter::image_in(slot.filtered, input.size, CV_MAT_CN(type), algo::depth_of_type(type));
      lane.filter.apply(options, layout, input, slot.filtered_view, slot.log.device_data());
    }
    slot.result_view = slot.filtered_view;
  }

  void align(Slot& slot, const algo::Image& input, algo::Plane<std::uint8_t> mask,
             AlignMemory& memory) {
    const algo::Image& filtered = slot.filtered_view;
    const Frame& frame = slot.result.input;
    slot.result_view =
        warps(slot.settings->options)
            ? filter::image_in(slot.aligned, filtered.size, filtered.channels, filtered.depth)
            : algo::Image{};
    motion_.align(slot.settings, {input, filtered, key_.layout, mask, frame.time}, frame.alignment,
                  memory, slot.alignment.device_data(), slot.result_view);
  }

  /// `holed` is the image whose holes count.
  void detect(Slot& slot, Lane& lane, const algo::Image& holed,
              algo::Plane<std::uint8_t> given_mask) const {
    const Options& options = slot.settings->options;
    const auto grey = lane.filter
                          .detection_image(options, detection_range(key_.type, options),
                                           key_.layout, holed, slot.result_view, slot.grey)
                          .channel(0)
                          .as<std::uint8_t>();
    const auto mask =
        lane.filter.detection_mask(options, key_.layout, holed, given_mask, slot.narrowed_mask);
    lane.finder.find(grey, mask, options.features, slot.features);
    slot.searched = {grey, mask, slot.features.corners()};
  }

  /// On one stream, since it links frames of different lanes. And not in the graph: whose
  /// descriptors it reads changes as inputs interleave.
  void match(Slot& slot, SequenceMemory* sequence, const Stream& found) {
    if (matches(slot)) matching_.follow(found);
    matcher_.match(slot.settings, sequence, slot.features);
  }

  static algo::Plane<std::uint8_t> upload_mask(Slot& slot, const Stream& stream) {
    const cv::Mat& mask = slot.result.input.mask;
    if (mask.empty()) return {};
    const algo::Image host = algo::view_of(mask);
    const algo::Image copy = filter::image_in(slot.mask, host.size, 1, algo::Depth::u8);
    const auto owner = mask.data == slot.settings->mask.data ? slot.settings : nullptr;
    if (!owner || owner != slot.mask_owner) copy_image(host, copy, stream);
    slot.mask_owner = owner;
    return copy.channel(0).as<std::uint8_t>();
  }

  void download(Slot& slot, bool keeps_on_device, const Stream& stream) {
    const TraceScope trace("download");
    const Options& options = slot.settings->options;
    if (wants_filtered(options)) {
      // A copy even on the device, since the slot's graph writes to the same place each time.
      FramePool& pool = keeps_on_device ? device_pool_ : pool_;
      const cv::Mat copy = pool.allocate(key_.size, filtered_type(key_.type, options));
      if (keeps_on_device) {
        slot.result.device_filtered = lend(copy);
      } else {
        slot.result.filtered = copy;
      }
      copy_image(slot.result_view, algo::view_of(copy), stream);
    }
    if (options.output.saves(Product::spectrum)) {
      slot.result.spectrum = pool_.allocate(key_.size, CV_8U);
      copy_image(spectrum_image(slot, slot.filtered_view.size), algo::view_of(slot.result.spectrum),
                 stream);
    }
    if (slot.transfers.lists.size == 0) download_lists(lists_of(slot), stream);
    stream.record(slot.done);
  }

  void drain() noexcept {
    for (const Stream* stream : {&upload_, &matching_, &download_}) stream->synchronize_unchecked();
    for (const auto& lane : lanes_) lane->stream.synchronize_unchecked();
  }

  int device_;
  std::string name_;
  FramePool pool_ = pool_on<PinnedMemory>(device_);
  FramePool device_pool_ = pool_on<DeviceMemory>(device_);
  std::shared_ptr<RecordingPermit> permit_ = std::make_shared<RecordingPermit>();
  std::shared_ptr<DeviceDecoders> decoders_ = make_decoders(device_, permit_);
  std::shared_ptr<DeviceEncoders> encoders_ = make_encoders(device_, permit_);
  WorkKey key_;
  Stream upload_;
  Stream matching_;
  Stream download_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  std::size_t lane_count_ = 1;  ///< Of those in use.
  std::int64_t overlapping_frames_ = 0;
  Matcher matcher_{matching_, pool_on<DeviceMemory>(device_)};
  FramePool motion_pool_ = pool_on<DeviceMemory>(device_);
  motion::FrameMotion<Executor> motion_{lanes_.emplace_back(std::make_unique<Lane>())->executor,
                                        motion_pool_};
  std::array<Slot, frames_in_flight> slots_;
  std::deque<std::size_t> queue_;  ///< The slots in flight, oldest first.
};

}  // namespace

std::unique_ptr<Backend> make_backend(int device) {
  return std::make_unique<OnDevice<CudaBackend>>(device, usable_gpu(device).name);
}

}  // namespace fourcorner::gpu
