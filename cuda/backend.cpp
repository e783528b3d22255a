#include "fourcorner/cuda/backend.hpp"

#include <array>
#include <utility>

#include "features/feature_stage.hpp"
#include "filter/executor.hpp"
#include "fourcorner/algo/mat_view.hpp"
#include "fourcorner/core/frame_pool.hpp"
#include "fourcorner/core/frame_rules.hpp"
#include "fourcorner/filter/frame_filter.hpp"
#include "fourcorner/filter/tones.hpp"
#include "runtime/mirrored_list.hpp"
#include "runtime/scopes.hpp"

namespace fourcorner::gpu {
namespace {

constexpr std::size_t frames_in_flight = 4;

/// What one frame in flight owns. Scratch memory belongs to the stages instead: each runs on one
/// stream, so frames pass through it in turn.
struct Slot {
  Result result;
  std::shared_ptr<const Snapshot> settings;
  DeviceBuffer<std::byte> input;
  DeviceBuffer<std::byte> filtered;
  DeviceBuffer<std::byte> grey;
  DeviceBuffer<std::byte> spectrum;
  DeviceBuffer<std::byte> mask;
  std::shared_ptr<const Snapshot> mask_owner;  ///< Set while `mask` holds those settings' own.
  MirroredList<filter::Findings> findings;
  MirroredList<filter::ToneLog> tones;
  FeatureLists features;
  Event done;
};

algo::Image spectrum_image(Slot& slot, algo::Extent size) {
  return filter::image_in(slot.spectrum, size, 1, algo::Depth::u8);
}

class CudaBackend final : public Backend {
 public:
  CudaBackend(int device, std::string name) : device_(device), name_(std::move(name)) {
    for (Slot& slot : slots_) {
      slot.findings.reserve(1);
      slot.tones.reserve(1);
    }
  }
  ~CudaBackend() override { drain(); }

  BackendChoice kind() const override { return BackendChoice::cuda; }
  std::string device_name() const override { return name_; }
  ImageAllocator& allocator() override { return pool_; }
  std::size_t capacity() const override { return frames_in_flight; }

  void submit(Frame frame, std::shared_ptr<const Snapshot> settings) override {
    const DeviceScope device(device_);
    Slot& slot = slots_[submitted_ % frames_in_flight];
    slot.result = {.input = std::move(frame)};
    slot.settings = std::move(settings);
    try {
      const algo::Image input = upload(slot);
      const algo::Image filtered = filter_frame(slot, input);
      find_features(slot, input, filtered);
      download(slot, filtered);
    } catch (...) {
      // Part of the work may be queued, and must end before the slot is used again.
      drain();
      slot.result = {};
      throw;
    }
    ++submitted_;
  }

  Result collect() override {
    const DeviceScope device(device_);
    const TraceScope trace("collect");
    Slot& slot = slots_[collected_++ % frames_in_flight];
    slot.done.synchronize();
    Result result = std::exchange(slot.result, {});
    const FeatureOptions& features = slot.settings->options.features;
    const std::uint32_t non_finite =
        algo::view_of(result.input.image).is_float()
            ? slot.findings.items(1, download_).front().non_finite_samples
            : 0;
    if (non_finite > 0) throw_non_finite(non_finite);
    if (filter::finds_tones(slot.settings->options)) {
      result.tones = filter::tones_of(slot.tones.items(1, download_).front());
    }
    if (features.detector != Detector::none) slot.features.fill(features, download_, result);
    return result;
  }

 private:
  algo::Image upload(Slot& slot) {
    const TraceScope trace("upload");
    const algo::Image host = algo::view_of(slot.result.input.image);
    const algo::Image input = filter::image_in(slot.input, host.size, host.channels, host.depth);
    copy_image(host, input, upload_);
    return input;
  }

  algo::Image filter_frame(Slot& slot, const algo::Image& input) {
    const TraceScope trace("filter");
    filtering_.follow(upload_);
    const Options& options = slot.settings->options;
    filter_.inspect(input, slot.findings.device_data());
    if (options.output.saves(Product::spectrum))
      filter_.draw_spectrum(input, spectrum_image(slot, input.size));
    const int input_type = slot.result.input.image.type();
    if (!changes_pixels(input_type, options)) return input;
    const int type = filtered_type(input_type, options);
    const algo::Image filtered =
        filter::image_in(slot.filtered, input.size, CV_MAT_CN(type), algo::depth_of_type(type));
    filter_.apply(options, input, filtered, slot.tones.device_data());
    return filtered;
  }

  void find_features(Slot& slot, const algo::Image& input, const algo::Image& filtered) {
    const TraceScope trace("features");
    const Options& options = slot.settings->options;
    if (options.features.detector == Detector::none) return features_.follow(filtering_);
    const algo::Image grey = filter_.detection_image(options, input.depth, filtered, slot.grey);
    features_.follow(filtering_);
    feature_stage_.run(grey.channel(0).as<std::uint8_t>(), upload_mask(slot), slot.settings,
                       slot.features);
  }

  algo::Plane<std::uint8_t> upload_mask(Slot& slot) {
    const cv::Mat& mask = slot.result.input.mask;
    if (mask.empty()) return {};
    const algo::Image host = algo::view_of(mask);
    const algo::Image copy = filter::image_in(slot.mask, host.size, 1, algo::Depth::u8);
    const auto owner = mask.data == slot.settings->mask.data ? slot.settings : nullptr;
    if (!owner || owner != slot.mask_owner) copy_image(host, copy, features_);
    slot.mask_owner = owner;
    return copy.channel(0).as<std::uint8_t>();
  }

  void download(Slot& slot, const algo::Image& filtered) {
    const TraceScope trace("download");
    download_.follow(features_);
    const Options& options = slot.settings->options;
    if (wants_filtered(options)) {
      const cv::Mat& input = slot.result.input.image;
      slot.result.filtered = pool_.allocate(input.size(), filtered_type(input.type(), options));
      copy_image(filtered, algo::view_of(slot.result.filtered), download_);
    }
    if (options.output.saves(Product::spectrum)) {
      slot.result.spectrum = pool_.allocate(slot.result.input.image.size(), CV_8U);
      copy_image(spectrum_image(slot, filtered.size), algo::view_of(slot.result.spectrum),
                 download_);
    }
    ListDownloads lists;
    if (filter::finds_tones(options)) lists.add(slot.tones.download());
    if (algo::view_of(slot.result.input.image).is_float()) lists.add(slot.findings.download());
    if (options.features.detector != Detector::none)
      slot.features.add_downloads(options.features, lists);
    download_lists(lists, download_);
    download_.record(slot.done);
  }

  void drain() noexcept {
    for (const Stream* stream : {&upload_, &filtering_, &features_, &download_}) {
      stream->synchronize_unchecked();
    }
  }

  int device_;
  std::string name_;
  FramePool pool_{{PinnedMemory::acquire, PinnedMemory::release}};
  Stream upload_;
  Stream filtering_;
  Stream features_;
  Stream download_;
  Executor executor_{filtering_};
  filter::FrameFilter<Executor> filter_{executor_};
  FeatureStage feature_stage_{features_};
  std::array<Slot, frames_in_flight> slots_;
  std::size_t submitted_ = 0;
  std::size_t collected_ = 0;
};

}  // namespace

std::unique_ptr<Backend> make_backend(int device) {
  const DeviceInfo info = usable_device(device);
  const DeviceScope scope(device);
  return std::make_unique<CudaBackend>(device, info.name);
}

}  // namespace fourcorner::gpu
