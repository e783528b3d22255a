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
#include "cuda/features/matcher.hpp"
#include "cuda/filter/executor.hpp"
#include "cuda/runtime/pools.hpp"
#include "cuda/slot.hpp"
#include "fourcorner/error.hpp"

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

/// Frames that agree in this take the same kernels, with the same arguments.
struct WorkKey {
  std::shared_ptr<const Snapshot> settings;
  cv::Size size;
  int type = 0;
  bool has_mask = false;
  FrameLayout layout{};
  bool operator==(const WorkKey&) const = default;
};

cudaStream_t stream_of(const Frame& frame) {
  return static_cast<cudaStream_t>(frame.device_image.stream);
}

void refuse_recording(cudaStream_t stream) {
  cudaStreamCaptureStatus status{};
  FOURCORNER_CHECK(cudaStreamIsCapturing(stream, &status));
  if (status != cudaStreamCaptureStatusNone)
    throw UsageError("the stream is capturing a CUDA graph; process the frame outside the capture");
}

class CudaBackend : public Backend {
 public:
  CudaBackend(int device, std::string name) : device_(device), name_(std::move(name)) {}
  ~CudaBackend() override { drain(); }

  BackendChoice kind() const override { return BackendChoice::cuda; }
  std::string device_name() const override { return name_; }
  ImageAllocator& allocator() override { return pool_; }
  std::shared_ptr<DeviceDecoders> decoders() override { return decoders_; }
  std::shared_ptr<DeviceEncoders> encoders() override { return encoders_; }
  void allow_graphs(bool allow) override {
    permit_->grant(allow);
    may_have_graphs_ = may_have_graphs_ || allow;
  }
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
    const bool is_in_stream = submission.delivery && submission.delivery->is_in_stream;
    if (is_in_stream) refuse_recording(stream_of(submission.frame));
    // The first that is free, so that memory goes only to as many as are really in flight.
    std::size_t index = 0;
    while (std::find(queue_.begin(), queue_.end(), index) != queue_.end()) ++index;
    Slot& slot = slots_.at(index);
    slot.result = {.input = std::move(submission.frame)};
    slot.settings = std::move(submission.settings);
    slot.delivery = submission.delivery;
    slot.uses_callers_memory = is_in_stream && !may_have_graphs_;
    if (std::exchange(is_in_stream_, is_in_stream) != is_in_stream) {
      drain();
      start_over({});
    }
    std::optional<Stream::Detour> detour;
    if (is_in_stream) detour.emplace(lanes_.front()->stream, stream_of(slot.result.input));
    try {
      is_in_stream ? queue_in_stream(slot, submission) : queue_in_lane(index, submission);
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
    return slot.take_result(download_);
  }

  void discard() override {
    const DeviceScope device(device_);
    Slot& slot = slots_.at(queue_.front());
    queue_.pop_front();
    slot.done.synchronize();
    slot.result = {};
  }

 private:
  void queue_in_lane(std::size_t index, const Submission& submission) {
    Slot& slot = slots_.at(index);
    turn_to(slot, FrameLayout(slot.result.input.info));
    if (!queue_.empty() && ++overlapping_frames_ == frames_before_spreading) spread();
    Lane& lane = *lanes_[index % lane_count_];
    // With so many lanes, transfers overlap without streams of their own.
    const bool lane_copies = lane_count_ >= 4;
    const algo::Image input = upload(slot, lane_copies, lane_copies ? lane.stream : upload_);
    if (!lane_copies) lane.stream.follow(upload_);
    process(slot, lane, input, submission);
    download(slot, submission.keeps_on_device, lane, lane_copies ? lane.stream : download_);
  }

  /// The host must wait to hear whether floats are all numbers. Meanwhile the GPU goes on as if
  /// they were, where that work can be done again.
  void queue_in_stream(Slot& slot, const Submission& submission) {
    Lane& lane = *lanes_.front();
    // The frame before shares the lane's memory, and may be on another stream.
    if (!queue_.empty()) lane.stream.follow(slots_.at(queue_.back()).done);
    FrameLayout layout(slot.result.input.info);
    const auto work = [&] {
      turn_to(slot, layout);
      process(slot, lane, upload(slot, false, lane.stream), submission);
      download(slot, false, lane, lane.stream);
    };
    if (!slot.is_float()) return work();
    const auto count_non_finite = [&](bool works_meanwhile) {
      inspecting_->filter.inspect(slot.options(), layout, slot.source(), slot.findings.data());
      if (works_meanwhile) work();
      inspecting_->stream.synchronize();
      return slot.findings.data()->non_finite_samples;
    };
    if (!inspecting_) inspecting_ = std::make_unique<Lane>();
    inspecting_->stream.follow(lane.stream);
    layout.lacks_nan = true;
    const bool guesses = !last_had_nan_ && !measures_motion(slot.options()) && !slot.matches();
    last_had_nan_ = count_non_finite(guesses) > 0;
    if (guesses && !last_had_nan_) return;
    // Aligning makes holes of its own.
    layout.lacks_nan = !last_had_nan_ && !aligns(slot.options());
    if (const std::uint32_t count = last_had_nan_ ? count_non_finite(false) : 0; count > 0)
      throw_non_finite(count, slot.options());
    work();
  }

  void turn_to(const Slot& slot, const FrameLayout& layout) {
    const Frame& frame = slot.result.input;
    WorkKey key{slot.settings, frame.size(), frame.type(), !frame.mask.empty(), layout};
    if (key != key_) start_over(std::move(key));
  }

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
    if (frame.on_device() && !frame.device_image.is_ready && !is_in_stream_)
      stream.follow(stream_of(frame));
    const algo::Image source = slot.source();
    const algo::Image input =
        slot.can_use(source)
            ? source
            : filter::image_in(slot.input, source.size, source.channels, source.depth);
    const bool is_one_launch =
        lane_copies && input.row_bytes * input.size.height <= max_fetched_bytes;
    const bool is_rgb = slot.delivery && slot.delivery->is_rgb;
    const auto rows = is_one_launch && !is_rgb ? fetchable_rows(source, device_) : std::nullopt;
    if (rows) {
      *slot.fetched_rows.data() = *rows;
    } else {
      slot.copy(source, input, stream);
    }
    Slot::Transfers transfers{.fetches = rows.has_value()};
    // Only a run with these settings makes room for the lists. A long list moves that room.
    if (is_one_launch && !slot.matches() && slot.has_run) transfers.lists = slot.lists();
    if (std::exchange(slot.transfers, transfers) != transfers) slot.work.forget();
    return input;
  }

  /// Motion stays out of the graph: whose state it reads changes as inputs interleave.
  void process(Slot& slot, Lane& lane, const algo::Image& input, const Submission& submission) {
    const TraceScope trace("process");
    const Options& options = slot.options();
    const bool detects = options.features.detector != Detector::none;
    const auto mask =
        detects || submission.align ? slot.upload_mask(lane.stream) : algo::Plane<std::uint8_t>{};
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
    if (submission.tracks) {
      slot.track_count = motion::track_capacity(options.features, input.size);
      motion_.track(options.features, slot.searched, *submission.tracks,
                    slot.tracks.reserve(slot.track_count));
    }
    match(slot, submission.sequence.get(), lane.stream);
  }

  void filter_frame(Slot& slot, Lane& lane, const algo::Image& input) const {
    const Options& options = slot.options();
    const FrameLayout layout = key_.layout;
    if (!is_in_stream_) lane.filter.inspect(options, layout, input, slot.findings.data());
    if (options.output.saves(Product::spectrum))
      lane.filter.draw_spectrum(options, layout, input, slot.spectrum_image());
    slot.filtered_view = input;
    if (changes_pixels(key_.type, options)) {
      slot.filtered_view = slot.room_for_result(slot.filtered, !aligns(options));
      lane.filter.apply(options, layout, input, slot.filtered_view, slot.log.device_data());
    }
    slot.result_view = slot.filtered_view;
  }

  void align(Slot& slot, const algo::Image& input, algo::Plane<std::uint8_t> mask,
             AlignMemory& memory) {
    const algo::Image& filtered = slot.filtered_view;
    const Frame& frame = slot.result.input;
    slot.result_view =
        warps(slot.options()) ? slot.room_for_result(slot.aligned, true) : algo::Image{};
    motion_.align(slot.settings, {input, filtered, key_.layout, mask, frame.time}, frame.alignment,
                  memory, slot.alignment.device_data(), slot.result_view);
  }

  /// `holed` is the image whose holes count.
  void detect(Slot& slot, Lane& lane, const algo::Image& holed,
              algo::Plane<std::uint8_t> given_mask) const {
    const Options& options = slot.options();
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
    if (slot.matches()) matching_.follow(found);
    matcher_.match(slot.settings, sequence, slot.features);
  }

  void download(Slot& slot, bool keeps_on_device, const Lane& lane, const Stream& stream) {
    const TraceScope trace("download");
    const Options& options = slot.options();
    const Stream& last = slot.matches() ? matching_ : lane.stream;
    if (&stream != &last) stream.follow(last);
    if (const algo::Image target = slot.target(); target.data != nullptr) {
      slot.copy(slot.result_view, target, stream);
    } else if (wants_filtered(options)) {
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
      copy_image(slot.spectrum_image(), algo::view_of(slot.result.spectrum), stream);
    }
    if (slot.transfers.lists.size == 0) download_lists(slot.lists(), stream);
    stream.record(slot.done);
  }

  void drain() noexcept {
    for (const Stream* stream : {&upload_, &matching_, &download_}) stream->synchronize_unchecked();
    for (const auto& lane : lanes_) lane->stream.synchronize_unchecked();
    if (inspecting_) inspecting_->stream.synchronize_unchecked();
    for (const std::size_t index : queue_) slots_[index].done.synchronize_unchecked();
  }

  int device_;
  std::string name_;
  FramePool pool_ = pool_on<PinnedMemory>(device_);
  FramePool device_pool_ = pool_on<DeviceMemory>(device_);
  std::shared_ptr<RecordingPermit> permit_ = std::make_shared<RecordingPermit>();
  std::shared_ptr<DeviceDecoders> decoders_ = make_decoders(device_, permit_);
  std::shared_ptr<DeviceEncoders> encoders_ = make_encoders(device_, permit_);
  WorkKey key_;
  bool may_have_graphs_ = false;
  bool is_in_stream_ = false;  ///< Of the latest frame.
  bool last_had_nan_ = false;
  Stream upload_;
  Stream matching_;
  Stream download_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  std::unique_ptr<Lane> inspecting_;  ///< For the floats of frames in their own stream.
  std::size_t lane_count_ = 1;        ///< Of those in use.
  std::int64_t overlapping_frames_ = 0;
  Matcher matcher_{matching_, pool_on<DeviceMemory>(device_)};
  FramePool motion_pool_ = pool_on<DeviceMemory>(device_);
  /// Not the first lane's own, since motion would move scratch memory that its graphs point into.
  Executor motion_executor_{lanes_.emplace_back(std::make_unique<Lane>())->stream};
  motion::FrameMotion<Executor> motion_{motion_executor_, motion_pool_};
  std::array<Slot, frames_in_flight> slots_;
  std::deque<std::size_t> queue_;  ///< The slots in flight, oldest first.
};

}  // namespace

std::unique_ptr<Backend> make_backend(int device) {
  return std::make_unique<OnDevice<CudaBackend>>(device, usable_gpu(device).name);
}

}  // namespace fourcorner::gpu
