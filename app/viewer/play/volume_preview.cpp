#include "viewer/play/volume_preview.hpp"

#include <numeric>

#include "batch/volumes.hpp"
#include "core/frame_pool.hpp"
#include "io/inputs.hpp"

namespace fourcorner::app::viewer {
namespace {

class SomePages final : public Source {
 public:
  SomePages(const std::string& path, std::vector<std::int64_t> pages)
      : file_(io::open_source(path, {}, io::ErrorText::cause)), pages_(std::move(pages)) {}

  SourceInfo info() const override { return {.frame_count = std::ssize(pages_)}; }
  bool read(Frame& frame, ImageAllocator& allocator) override {
    if (next_ == pages_.size()) return false;
    // The formats that cannot seek have no axes, so all their pages are read in order.
    file_->seek(pages_[next_++]);
    return file_->read(frame, allocator);
  }

 private:
  std::unique_ptr<Source> file_;
  std::vector<std::int64_t> pages_;
  std::size_t next_ = 0;
};

std::vector<std::int64_t> volume_of(const Place& place) {
  if (place.axes) return place.axes->volume_of(place.position.frame);
  std::vector<std::int64_t> pages(std::max<std::int64_t>(place.info.frame_count, 1));
  std::iota(pages.begin(), pages.end(), 0);
  return pages;
}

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
  const std::vector<std::int64_t> pages = volume_of(place);
  const Position first{place.position.file, pages.front()};
  if (begun_ == first) return;
  cancel();
  begun_ = first;
  share_ = 0;
  task_ = std::async(std::launch::async, [=, this, options = options_, stop = stop_.get_token()] {
    batch::Volumes volumes(options);
    volumes.start(backend, std::filesystem::temp_directory_path());
    const auto source = volumes.filter(std::make_unique<SomePages>(place.path, pages),
                                       [this](double share) { share_ = share; });
    const std::stop_callback on_stop(stop, [&] { source->cancel(); });
    FramePool pool;
    StandIns planes;
    for (Frame frame; source->read(frame, pool);)
      planes[{first.file, pages.at(planes.size())}] = frame.image;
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
