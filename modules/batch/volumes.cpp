#include "batch/volumes.hpp"

#include <atomic>
#include <deque>
#include <opencv2/core.hpp>

#include "batch/scratch_planes.hpp"
#include "core/frame_layout.hpp"
#include "core/frame_rules.hpp"
#include "core/messages.hpp"
#include "pipeline/images_from_files.hpp"

namespace fourcorner::batch {

class Volumes::FilteredSource final : public Source {
 public:
  FilteredSource(Volumes& owner, std::unique_ptr<Source> source,
                 std::function<void(double)> on_progress)
      : owner_(owner), source_(std::move(source)), on_progress_(std::move(on_progress)) {
    if (!owner.earlier_.filters.empty() || owner.earlier_.color == Color::gray)
      earlier_.emplace(owner.earlier_);
  }

  SourceInfo info() const override { return source_->info(); }
  void cancel() override {
    cancelled_ = true;
    source_->cancel();
  }
  std::vector<Diagnostic> diagnostics() const override {
    Warnings all = warnings_;
    all.add_all(source_->diagnostics());
    return all.list();
  }

  bool read(Frame& frame, ImageAllocator& allocator) override {
    while ((waiting_.empty() || !waiting_.front().volume->is_whole()) && !cancelled_ &&
           gather(allocator)) {
    }
    if (waiting_.empty() || cancelled_) return false;
    Waiting next = std::move(waiting_.front());
    waiting_.pop_front();
    Volume& volume = *next.volume;
    if (!volume.is_filtered && !filter(volume, next.frame.info)) return false;
    std::vector<cv::Mat> channels;
    for (const auto& planes : volume.channels)
      planes->read(next.plane, {0, planes->size[1]})
          .convertTo(channels.emplace_back(), volume.result_depth);
    frame = std::move(next.frame);
    frame.image = allocator.allocate(
        channels[0].size(), CV_MAKETYPE(volume.result_depth, static_cast<int>(channels.size())));
    cv::merge(channels, frame.image);
    return true;
  }

 private:
  struct Volume {
    std::vector<std::shared_ptr<Planes>> channels;  ///< Of the pixels: colours, alpha or bands.
    int result_depth = 0;
    int planes = 0;  ///< That have come.
    int depth = 0;   ///< Up to the last of them.
    bool is_filtered = false;

    bool is_whole() const { return planes == channels[0]->size[0]; }
  };
  struct Waiting {
    Frame frame;  ///< Without its pixels.
    std::shared_ptr<Volume> volume;
    int plane;
  };

  /// The pages of a stack that has no axes are its planes.
  int planes_of(const Frame& frame) const {
    if (frame.info.planes > 0) return frame.info.planes;
    return info().frame_rate > 0 || info().live ? 1
                                                : std::max(static_cast<int>(info().frame_count), 1);
  }

  bool gather(ImageAllocator& allocator) {
    Frame frame;
    if (!source_->read(frame, allocator)) return false;
    check_frame(frame);
    const int result_depth = CV_MAT_DEPTH(filtered_type(frame.type(), owner_.options_));
    filter_plane(frame);
    std::vector<cv::Mat> channels;
    cv::split(std::exchange(frame.image, {}), channels);
    const Lengths size{planes_of(frame), channels[0].rows, channels[0].cols};
    const std::pair moment(frame.info.place.time, frame.info.place.channel);
    std::shared_ptr<Volume>& volume = open_[moment];
    if (!volume) {
      volume = std::make_shared<Volume>(Volume{{}, result_depth});
      for (const cv::Mat& channel : channels)
        volume->channels.push_back(make_planes_(size, channel.depth()));
    }
    if (volume->channels.size() != channels.size() || volume->channels[0]->size != size ||
        volume->channels[0]->sample_depth != channels[0].depth())
      throw InputError("its pages differ in size or type, so they are not the planes of a volume");
    const int plane = frame.info.planes > 0 ? frame.info.place.plane : volume->planes;
    volume->depth = std::max(volume->depth, plane + 1);
    for (std::size_t i = 0; i < channels.size(); ++i)
      volume->channels[i]->write(plane, 0, channels[i]);
    ++volume->planes;
    waiting_.push_back({std::move(frame), volume, plane});
    if (volume->is_whole()) open_.erase(moment);
    return true;
  }

  void filter_plane(Frame& frame) {
    if (!earlier_) return;
    earlier_->submit(frame);
    const Result result = earlier_->collect();
    warnings_.add_all(result.diagnostics);
    frame.image = result.filtered;
    frame.info = result.info;
  }

  /// The volume may be cut short, as by `max_frames`.
  bool filter(Volume& volume, const ImageInfo& info) {
    if (volume.planes == 1)
      warnings_.add(codes::focal_plane_only,
                    "it has no planes along Z, so only the PSF's focal plane was used");
    const auto count = static_cast<int>(volume.channels.size());
    const int alpha = FrameLayout(info).alpha_of(count);
    const auto frames = static_cast<double>(std::max<std::int64_t>(source_->info().frame_count, 1));
    const std::lock_guard lock(owner_.mutex_);
    for (int i = 0; i < count && owner_.processor_; ++i) {
      if (i == alpha) continue;
      std::shared_ptr<Planes>& planes = volume.channels[i];
      planes->size[0] = volume.depth;
      planes = owner_.processor_->process(
          {planes, volume.result_depth, info, make_planes_, [&](double share) {
             on_progress_((frames_done_ + volume.planes * (i + share) / count) / frames);
             return !cancelled_;
           }});
      if (!planes) return false;
    }
    frames_done_ += volume.planes;
    return volume.is_filtered = true;
  }

  Volumes& owner_;
  std::unique_ptr<Source> source_;
  std::function<void(double)> on_progress_;
  MakePlanes make_planes_ = scratch_planes_in(owner_.folder_);
  std::optional<Processor> earlier_;
  std::map<std::pair<int, int>, std::shared_ptr<Volume>> open_;  ///< By time and channel.
  std::deque<Waiting> waiting_;
  Warnings warnings_;
  double frames_done_ = 0;
  std::atomic<bool> cancelled_ = false;
};

Volumes::Volumes(const Options& options)
    : options_(options),
      psfs_(options.filters, read_named_image),
      earlier_(options),
      later_(options) {
  const std::vector<Filter>& filters = options.filters;
  for (int i = 0; i < std::ssize(filters); ++i) {
    if (psfs_.has_depth(i)) deep_ = {any() ? deep_.start : i, i + 1};
  }
  for (int i = deep_.start; i < deep_.end; ++i) {
    if (filter::psf_use(filters[i]).psf == nullptr) {
      throw SettingsError(
          "filters." + std::to_string(i),
          "it works plane by plane, so put it before or after all filters whose PSF has depth");
    }
  }
  earlier_.filters.resize(deep_.start);
  earlier_.align = {};
  earlier_.features = {.detector = Detector::none};
  earlier_.output = {.save = {Product::filtered}, .depth = OutputDepth::float32};
  later_.filters.erase(later_.filters.begin(), later_.filters.begin() + deep_.end);
}

void Volumes::start(BackendChoice backend, const std::filesystem::path& folder) {
  earlier_.backend = backend;
  folder_ = folder;
  if (any()) processor_.emplace(options_, psfs_, deep_, backend);
}

std::unique_ptr<Source> Volumes::filter(std::unique_ptr<Source> source,
                                        std::function<void(double)> on_progress) {
  if (!any()) return source;
  return std::make_unique<FilteredSource>(*this, std::move(source), std::move(on_progress));
}

}  // namespace fourcorner::batch
