#pragma once

#include <cstddef>
#include <future>
#include <memory>
#include <span>
#include <string>

#include "core/device_decoders.hpp"
#include "core/device_encoders.hpp"
#include "fourcorner/options.hpp"

namespace fourcorner {

/// What some filters must know of all of a channel's samples before they start on a part.
struct SampleSums {
  double low = 0;
  double high = 0;
  double sum = 0;
  double count = 0;
  double negatives = 0;
};

/// What a first look at some frames of a sequence has settled for all of them.
struct Surveyed {
  /// Each filter that asked for the survey, and those that take its place.
  std::vector<std::pair<Filter, std::vector<Filter>>> filters{};
  /// The scene's range for detection, without anything that enters it for a while.
  ValueRange calm_range{};
  /// These take interference out of the copy of a frame that aligning measures.
  std::vector<Filter> for_aligning{};
  std::shared_ptr<const cv::Mat> without_captions{};  ///< It is a mask, which is 0 on them.
  /// Aligning measures the input's brightness less these floats.
  std::shared_ptr<const cv::Mat> fixed_pattern{};

  bool operator==(const Surveyed&) const = default;
};

struct FrameContext {
  /// The frames around this one, in order and without itself, for a filter that asks for them.
  std::vector<Frame> window{};
  int before = 0;  ///< How many of them are earlier.
  std::shared_ptr<const Surveyed> surveyed{};
  /// What the filters that have already been applied had to say.
  std::vector<Finding> findings{};
  std::vector<Diagnostic> diagnostics{};
  std::int64_t clipped = 0;
  std::vector<SampleSums> sums{};  ///< For a tile: those of each channel of the whole frame.
};

inline std::span<const Frame> window_of(const Frame& frame) {
  return frame.context ? frame.context->window : std::span<const Frame>();
}

/// Validated settings. They travel with each frame and never change, so a live edit cannot race.
struct Snapshot {
  Options options;  ///< With a Kernel in place of each PSF from a file or a lens.
  cv::Mat mask{};
  std::vector<cv::KeyPoint> reference_keypoints{};
  cv::Mat reference_descriptors{};
  cv::Mat align_reference{};              ///< Filtered, and without gaps between its rows.
  std::vector<Diagnostic> warnings{};     ///< For each frame.
  ValueRange calm_range{};                ///< See `Surveyed`.
  std::optional<Options> for_aligning{};  ///< Likewise.
  cv::Mat fixed_pattern{};                ///< Likewise.
  std::vector<Finding> findings{};        ///< What the filters have made of the frame's exposure.
};

// These hold blocks of the back end's memory, which `motion` lays out. They start empty.

struct AlignMemory {
  cv::Mat pyramid{};
  cv::Mat state{};
  cv::Size size{};
  double time = 0;
};

struct TrackMemory {
  cv::Mat pyramid{};
  cv::Mat slots{};
  cv::Mat range{};
  cv::Size size{};
  int levels = 0;
};

/// What a back end keeps for matching, in its own memory and layout.
struct SequenceMemory {
  cv::Mat descriptors{};  ///< Of the frame before; empty at the start.
  /// In their place, where the frame before may still be under way on another thread.
  std::shared_future<cv::Mat> coming_descriptors{};
};

/// For a frame on the GPU whose caller has its own place there for the filtered image.
struct Delivery {
  void* target = nullptr;  ///< Without gaps between its rows.
  bool is_rgb = false;     ///< Both the frame and the target.
  /// The work is queued on the frame's own stream, so what follows there may use the target and
  /// change the frame before it is collected. `submit` then throws for bad samples, not `collect`.
  bool is_in_stream = false;
};

/// A frame that passed `check_frame`, and all that decides what becomes of it.
struct Submission {
  Frame frame;
  std::shared_ptr<const Snapshot> settings;
  std::shared_ptr<SequenceMemory> sequence{};  ///< Set if it is matched with the frame before.
  bool keeps_on_device = false;
  std::optional<Delivery> delivery{};
  bool counts_clipped = false;  ///< It is set only if filters write integers.
  bool measures_change = false;
  // Set if the settings ask for motion. Frames must use them in the order of their submission.
  std::shared_ptr<AlignMemory> align{};
  std::shared_ptr<TrackMemory> tracks{};
  TrackRequests track_requests{};  ///< They are the frame's, with each id turned into its place.
};

using ListKeypoints = std::function<void(std::vector<cv::KeyPoint>&)>;

/// The seam between the pipeline and the hardware. One thread at a time may use it.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual BackendChoice kind() const = 0;
  virtual std::string device_name() const = 0;
  virtual ImageAllocator& allocator() = 0;
  virtual std::shared_ptr<DeviceDecoders> decoders() { return nullptr; }
  virtual std::shared_ptr<DeviceEncoders> encoders() { return nullptr; }
  /// To record them. Those that it has by then go on being used.
  virtual void allow_graphs(bool /*allow*/) {}
  /// While the result lives, the calling thread stays on this device, which saves a switch in every
  /// call. For the library's own threads, since a caller's must be left as they were.
  virtual std::shared_ptr<void> dedicate_thread() { return nullptr; }

  /// Throws DeviceError if the device will fail all further work in this process.
  virtual void check_usable() const {}

  /// How many frames may be submitted and not yet collected.
  virtual std::size_t capacity() const = 0;
  /// If this throws, the frame was not queued. A GPU that lacks memory leaves `submission` whole.
  virtual void submit(Submission&& submission) = 0;
  /// Waits for the oldest frame. If this throws, that frame is gone and the others are unharmed.
  /// Of its matches, only the pairs are filled.
  virtual Result collect() = 0;
  /// The same, but it may leave FAST's keypoints for `list` to add, on any thread.
  virtual Result collect_unlisted(ListKeypoints& /*list*/) { return collect(); }
  /// The same, for a result that nobody wants.
  virtual void discard() { collect(); }
};

}  // namespace fourcorner
