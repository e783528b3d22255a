#include "cuda/schedule/slot.hpp"

#include <utility>

#include "algo/mat_view.hpp"
#include "cuda/runtime/scopes.hpp"

namespace fourcorner::gpu {

Slot::Slot() {
  memory.log = log_.reserve(1);
  memory.alignment = alignment_.reserve(1);
}

algo::Image Slot::source() const { return algo::pixels_of(frame()); }

algo::Image Slot::target() const {
  if (!submission.delivery || submission.delivery->target == nullptr) return {};
  return algo::view_of(cv::Mat(frame().size(), filtered_type(frame().type(), options()),
                               submission.delivery->target));
}

void Slot::copy(const algo::Image& from, const algo::Image& to, const Stream& stream) const {
  if (swaps_colours() && from.channels >= 3) return swap_red_and_blue(from, to, stream);
  if (from.data != to.data) copy_image(from, to, stream);
}

void Slot::make_room(FrameLayout layout, bool uses_callers_memory) {
  const algo::Image given = source();
  const auto place = [&](const algo::Image& callers, DeviceBuffer<std::byte>& storage, int type) {
    if (uses_callers_memory && callers.data != nullptr && has_aligned_rows(callers) &&
        (!swaps_colours() || callers.channels < 3))
      return callers;
    return filter::image_in(storage, given.size, CV_MAT_CN(type), algo::depth_of_type(type));
  };
  const int pixel_bytes =
      std::max(frame().on_device() ? 0 : CV_ELEM_SIZE(frame().type()),
               submission.keeps_on_device || submission.delivery || !wants_filtered(options())
                   ? 0
                   : CV_ELEM_SIZE(filtered_type(frame().type(), options())));
  staging_.make_room(given.size.area() * pixel_bytes);
  memory.layout = layout;
  memory.input = place(given, input_, frame().type());
  const auto last = aligns(options()) ? graph::Made::aligned : graph::Made::filtered;
  memory.make_room(options(), frame().type(), [&](graph::Made made, int type) {
    return place(made == last ? target() : algo::Image{}, made_.at(static_cast<int>(made)), type);
  });
  if (filter::keeps_log(options()))
    memory.entries = entries_.reserve(filter::log_capacity(options(), given.size, given.channels));
  track_count_ = submission.tracks ? motion::track_capacity(options().features, given.size) : 0;
  if (submission.tracks) memory.tracks = tracks_.reserve(track_count_);
}

void Slot::upload_window(WindowStorage& storage, const Stream& stream) {
  const std::span<const Frame> window = window_of(frame());
  memory.window.resize(window.size());
  storage.resize(std::max(storage.size(), window.size()));
  const algo::Image& input = memory.input;
  for (std::size_t i = 0; i < window.size(); ++i) {
    memory.window[i] = filter::image_in(storage[i], input.size, input.channels, input.depth);
    copy_image(algo::pixels_of(window[i]), memory.window[i], stream);
    copy(memory.window[i], memory.window[i], stream);
  }
}

void Slot::upload(const Transfers& in_work, const Stream& stream) {
  const TraceScope trace("upload");
  const cv::Mat staged = frame().on_device() ? cv::Mat() : staging_.stand_in_for(frame().image);
  if (!staged.empty()) copy_in_bands(frame().image, staged);
  if (!in_work.fetches)
    copy(staged.empty() ? source() : algo::view_of(staged), memory.input, stream);
  if (std::exchange(transfers, in_work) != in_work) work.forget();
}

void Slot::upload_mask(const Stream& stream) {
  const cv::Mat& given = frame().mask;
  memory.mask = {};
  if (given.empty() || (!detects(options()) && !submission.align)) return;
  const algo::Image host = algo::view_of(given);
  const algo::Image device = filter::image_in(mask_, host.size, 1, algo::Depth::u8);
  const auto owner = given.data == submission.settings->mask.data ? submission.settings : nullptr;
  if (!owner || owner != mask_owner_) copy_image(host, device, stream);
  mask_owner_ = owner;
  memory.mask = device.channel(0).as<std::uint8_t>();
}

void Slot::download(const cv::Mat& image, const Stream& stream) {
  result.filtered = image;
  const cv::Mat staged = staging_.stand_in_for(image);
  copy_image(memory.result(), algo::view_of(staged.empty() ? image : staged), stream);
}

void Slot::describe_tracks(const Stream& stream) {
  gpu::describe_tracks(memory.searched.grey, memory.tracks, track_count_,
                       track_descriptors_.reserve(track_count_), stream);
}

ListDownloads Slot::lists() const {
  ListDownloads downloads;
  if (filter::keeps_log(options()) || submission.counts_clipped || submission.measures_change)
    downloads.add(log_.download());
  if (filter::keeps_log(options())) downloads.add(entries_.download(&log_.device_data()->count));
  if (detects(options())) features.add_downloads(options().features, downloads);
  if (aligns(options())) downloads.add(alignment_.download());
  if (tracks(options())) downloads.add(tracks_.download());
  if (describes_tracks(options())) downloads.add(track_descriptors_.download());
  return downloads;
}

Result Slot::take_result(const Stream& stream, ListKeypoints* later) {
  done.synchronize();
  const std::uint32_t faults = is_float() ? *non_finite.data() : 0;
  Result taken = std::move(result);
  taken.input = std::move(submission.frame);
  const Submission given = std::move(submission);
  const std::shared_ptr<const Snapshot>& settings = given.settings;
  clear();
  if (faults > 0) throw_non_finite(faults, settings->options);
  if (const cv::Mat staged = staging_.stand_in_for(taken.filtered); !staged.empty())
    copy_in_bands(staged, taken.filtered);
  if (detects(settings->options)) features.fill(settings->options.features, stream, taken, later);
  const filter::FilterLog& log = log_.items(1, stream).front();
  graph::read_records(
      given, log, entries_.items(filter::keeps_log(settings->options) ? log.count : 0, stream),
      alignment_.items(1, stream).front(), tracks_.items(track_count_, stream), taken);
  if (describes_tracks(settings->options))
    graph::add_descriptors(track_descriptors_.items(track_count_, stream), taken);
  return taken;
}

void Slot::clear() {
  submission = {};
  result = {};
  has_joined_sequence = false;
}

void Slot::free_images() {
  work.forget();
  input_ = {};
  for (DeviceBuffer<std::byte>& each : made_) each = {};
  memory.grey = {};
  memory.measured = {};
  memory.searched = {};
}

}  // namespace fourcorner::gpu
