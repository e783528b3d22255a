#include "viewer/play/volume_preview.hpp"

#include <numeric>

#include "for_app/frames.hpp"
#include "for_app/inputs.hpp"

namespace fourcorner::app::viewer {
namespace {

double gigabytes_of(const StandIns& planes) {
  double bytes = 0;
  for (const auto& [position, plane] : planes)
    bytes += static_cast<double>(plane.total() * plane.elemSize());
  return bytes / 1e9;
}

}  // namespace

void VolumePreview::set_options(Options options, std::size_t later) {
  options.filters.resize(options.filters.size() - later);
  options.features = {};
  options.align = {};
  options.output = {.depth = options.output.depth};
  if (options == options_) return;
  cancel();
  options_ = std::move(options);
  planes_ = std::make_shared<StandIns>();
}

void VolumePreview::cancel() {
  std::exchange(stop_, {}).request_stop();
  task_ = {};
  begun_.reset();
}

void VolumePreview::look_at(const Place& place, BackendChoice backend) {
  if (planes_->contains(place.position)) return;
  const std::vector<PageId> pages = place.member.recording->volume_of(place.page());
  const Position first = place.position_of(pages.front());
  if (begun_ == first) return;
  cancel();
  begun_ = first;
  share_ = 0;
  task_ = std::async(std::launch::async, [=, this, options = options_, stop = stop_.get_token()] {
    sequence::Volumes volumes(options, read_named_image);
    volumes.start(backend);
    sequence::VolumeReader reader(volumes, place.member.recording,
                                  batch::scratch_planes_in(std::filesystem::temp_directory_path()));
    FramePool pool;
    const FetchFrame fetch = io::random_access(place.member, {}, pool);
    const auto goes_on = [&](double frames) {
      share_ += frames / static_cast<double>(pages.size());
      return !stop.stop_requested();
    };
    StandIns planes;
    for (const PageId page : pages) {
      const std::optional<Frame> frame = reader.read(page, fetch, pool, goes_on);
      if (!frame) break;
      planes[place.position_of(page)] = frame->image;
    }
    return planes;
  });
}

bool VolumePreview::poll() {
  if (!task_.valid() || task_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    return false;
  StandIns planes = task_.get();
  if (gigabytes_of(planes) + gigabytes_of(*planes_) <= options_.memory)
    planes.insert(planes_->begin(), planes_->end());
  planes_ = std::make_shared<StandIns>(std::move(planes));
  return true;
}

std::optional<double> VolumePreview::share() const {
  return task_.valid() ? std::optional(share_.load()) : std::nullopt;
}

}  // namespace fourcorner::app::viewer
