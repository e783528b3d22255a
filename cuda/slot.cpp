#include "cuda/slot.hpp"

#include <utility>

#include "algo/mat_view.hpp"
#include "core/frame_rules.hpp"
#include "filter/report.hpp"

namespace fourcorner::gpu {
namespace {

bool must_swap(const std::optional<Delivery>& delivery, const algo::Image& image) {
  return delivery && delivery->is_rgb && image.channels >= 3;
}

}  // namespace

Slot::Slot() {
  log.reserve(1);
  alignment.reserve(1);
}

algo::Image Slot::source() const {
  if (!result.input.on_device()) return algo::view_of(result.input.image);
  const DeviceImage& image = result.input.device_image;
  return algo::view_of(cv::Mat(image.size, image.type, const_cast<void*>(image.data), image.step));
}

algo::Image Slot::target() const {
  if (!delivery || delivery->target == nullptr) return {};
  return algo::view_of(cv::Mat(result.input.size(), filtered_type(result.input.type(), options()),
                               delivery->target));
}

void Slot::copy(const algo::Image& from, const algo::Image& to, const Stream& stream) const {
  if (must_swap(delivery, from)) return swap_red_and_blue(from, to, stream);
  if (from.data != to.data) copy_image(from, to, stream);
}

bool Slot::can_use(const algo::Image& image) const {
  return uses_callers_memory && image.data != nullptr && has_aligned_rows(image) &&
         !must_swap(delivery, image);
}

algo::Image Slot::room_for_result(DeviceBuffer<std::byte>& storage, bool is_last) const {
  if (const algo::Image own = target(); is_last && can_use(own)) return own;
  const cv::Size size = result.input.size();
  const int type = filtered_type(result.input.type(), options());
  return filter::image_in(storage, {size.width, size.height}, CV_MAT_CN(type),
                          algo::depth_of_type(type));
}

algo::Image Slot::spectrum_image() {
  const cv::Size size = result.input.size();
  return filter::image_in(spectrum, {size.width, size.height}, 1, algo::Depth::u8);
}

algo::Plane<std::uint8_t> Slot::upload_mask(const Stream& stream) {
  const cv::Mat& given = result.input.mask;
  if (given.empty()) return {};
  const algo::Image host = algo::view_of(given);
  const algo::Image device = filter::image_in(mask, host.size, 1, algo::Depth::u8);
  const auto owner = given.data == settings->mask.data ? settings : nullptr;
  if (!owner || owner != mask_owner) copy_image(host, device, stream);
  mask_owner = owner;
  return device.channel(0).as<std::uint8_t>();
}

ListDownloads Slot::lists() const {
  ListDownloads downloads;
  if (filter::keeps_log(options())) downloads.add(log.download());
  if (options().features.detector != Detector::none)
    features.add_downloads(options().features, downloads);
  if (aligns(options())) downloads.add(alignment.download());
  if (fourcorner::tracks(options())) downloads.add(tracks.download());
  return downloads;
}

Result Slot::take_result(const Stream& stream) {
  done.synchronize();
  const std::uint32_t non_finite = is_float() ? findings.data()->non_finite_samples : 0;
  Result taken = std::exchange(result, {});
  if (non_finite > 0) throw_non_finite(non_finite, options());
  if (filter::keeps_log(options())) filter::report(log.items(1, stream).front(), options(), taken);
  if (options().features.detector != Detector::none)
    features.fill(options().features, stream, taken);
  if (aligns(options())) taken.alignment = motion::alignment_of(alignment.items(1, stream).front());
  if (fourcorner::tracks(options()))
    taken.tracks = motion::tracks_of(tracks.items(track_count, stream));
  return taken;
}

}  // namespace fourcorner::gpu
