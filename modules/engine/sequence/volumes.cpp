#include "engine/sequence/volumes.hpp"

#include <utility>

#include <opencv2/core.hpp>

#include "core/frame_layout.hpp"
#include "core/frame_rules.hpp"
#include "engine/clipping.hpp"
#include "engine/processor_access.hpp"
#include "engine/traits.hpp"

namespace fourcorner::sequence {

Volumes::Volumes(const Options& options, NamedImages images)
    : options_(options),
      images_(std::move(images)),
      psfs_(options.filters, images_),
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
  options_.output.depth = depth_for_stills(options, true);
  earlier_ = only_filtering(options, {filters.begin(), filters.begin() + deep_.start});
  later_.filters.erase(later_.filters.begin(), later_.filters.begin() + deep_.end);
}

void Volumes::start(BackendChoice backend) {
  earlier_.backend = later_.backend = backend;
  if (any()) processor_.emplace(options_, psfs_, deep_, backend);
}

VolumeReader::VolumeReader(Volumes& volumes, std::shared_ptr<const Recording> recording,
                           MakePlanes make_planes, bool works_ahead)
    : owner_(volumes),
      recording_(std::move(recording)),
      make_planes_(std::move(make_planes)),
      works_ahead_(works_ahead && recording_->kind() == Recording::Kind::axes),
      earlier_context_(volumes.earlier_, volumes.images_, recording_) {
  if (!volumes.earlier_.filters.empty() || volumes.earlier_.color == Color::gray)
    earlier_ = ProcessorAccess::make(volumes.earlier_, volumes.images_);
}

std::optional<Frame> VolumeReader::read(PageId page, const FetchFrame& fetch,
                                        ImageAllocator& allocator, const GoesOn& goes_on) {
  // The window of a later filter comes back to volumes that have been read.
  const filter::OtherFrames frames = other_frames(owner_.later_);
  const int span = frames.before + frames.after;
  volumes_.remove_if([&](const Volume& each) {
    const PageId first = each.planes.begin()->first;
    const StackPlace at = recording_->place_of(first);
    const StackPlace now = recording_->place_of(page);
    const bool is_near = at.position == now.position && std::abs(at.time - now.time) <= span &&
                         recording_->kind() != Recording::Kind::video &&
                         recording_->kind() != Recording::Kind::series;
    return each.unread.empty() && (span == 0 || !is_near);
  });
  const auto volume = prepare(page, fetch, goes_on);
  if (volume == volumes_.end()) return {};
  auto [plane, frame] = volume->planes.at(page);
  std::vector<cv::Mat> channels;
  const auto context = std::make_shared<FrameContext>(*frame.context);
  frame.context = context;
  for (const auto& planes : volume->channels) {
    const cv::Mat values = planes->read(plane, {0, planes->size[1]});
    context->clipped += count_clipped(values, volume->result_depth);
    channels.push_back(in_depth(values, volume->result_depth));
  }
  frame.image = allocator.allocate(
      channels[0].size(), CV_MAKETYPE(volume->result_depth, static_cast<int>(channels.size())));
  cv::merge(channels, frame.image);
  volume->unread.erase(page);
  return frame;
}

VolumeReader::Held VolumeReader::holder_of(PageId page) {
  return std::ranges::find_if(volumes_,
                              [&](const Volume& each) { return each.planes.contains(page); });
}

/// Returns the page's volume once it is filtered, or the list's end.
VolumeReader::Held VolumeReader::prepare(PageId page, const FetchFrame& fetch,
                                         const GoesOn& goes_on) {
  auto volume = holder_of(page);
  if (volume == volumes_.end()) {
    Volume gathered = gather(recording_->volume_of(page), fetch, goes_on);
    if (!gathered.planes.contains(page) || !filter(gathered, goes_on)) return volumes_.end();
    volume = volumes_.insert(volumes_.end(), std::move(gathered));
    // Larger volumes take too much room, and their filtering dwarfs the reading anyway.
    constexpr std::size_t most_voxels = 1 << 25;
    if (works_ahead_ && voxels_in(volume->channels[0]->size) <= most_voxels)
      start_filtering(gather_after(page, fetch, goes_on));
  } else if (volume->work) {
    Volume next = gather_after(page, fetch, goes_on);
    // It leaves the list for now, so that a stop or an error leaves nothing half done there.
    std::list<Volume> waiting;
    waiting.splice(waiting.end(), volumes_, volume);
    Work& work = *volume->work;
    for (bool has_ended = false; !has_ended;) {
      has_ended = work.ending.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
      if (!goes_on(work.frames_done.exchange(0))) return volumes_.end();
    }
    work.ending.get();
    volume->work.reset();
    volumes_.splice(volumes_.end(), waiting);
    start_filtering(std::move(next));
  }
  return volume;
}

/// Returns the file's next volume, or one without planes.
VolumeReader::Volume VolumeReader::gather_after(PageId page, const FetchFrame& fetch,
                                                const GoesOn& goes_on) {
  while (holder_of(page) != volumes_.end()) ++page.frame;
  if (recording_->find(page) == nullptr) return {};
  try {
    return gather(recording_->volume_of(page), fetch, goes_on);
  } catch (const Error&) {
    // It will fail again in its turn, after the frames before it.
    return {};
  }
}

void VolumeReader::start_filtering(Volume next) {
  if (next.planes.empty()) return;
  Volume& volume = volumes_.emplace_back(std::move(next));
  volume.work = std::make_unique<Work>();
  volume.work->ending = std::async(std::launch::async, [this, &volume, &work = *volume.work] {
    return filter(volume, [&](double frames) {
      work.frames_done += frames;
      return work.is_wanted.load();
    });
  });
}

/// It ends at the first plane that is not to be had, as with `max_frames`.
VolumeReader::Volume VolumeReader::gather(const std::vector<PageId>& pages, const FetchFrame& fetch,
                                          const GoesOn& goes_on) {
  Volume volume;
  for (const PageId page : pages) {
    std::optional<Frame> frame = goes_on(0) ? earlier_context_.read(page, fetch) : std::nullopt;
    if (!frame) break;
    check_frame(*frame);
    volume.result_depth = CV_MAT_DEPTH(
        filtered_type(frame->type(), frame->info.is_video ? owner_.later_ : owner_.options_));
    const auto context = std::make_shared<FrameContext>();
    if (earlier_) {
      earlier_->submit(*frame);
      const Result result = earlier_->collect();
      std::tie(frame->image, frame->info, context->findings, context->diagnostics) =
          std::tie(result.filtered, result.info, result.findings, result.diagnostics);
      context->findings.insert(context->findings.end(), result.doubtful.begin(),
                               result.doubtful.end());
    }
    if (pages.size() == 1)
      context->diagnostics.push_back(
          {codes::focal_plane_only,
           "it has no planes along Z, so only the PSF's focal plane was used"});
    frame->context = context;
    const cv::Mat image = std::exchange(frame->image, {});
    std::vector<cv::Mat> channels;
    image.channels() == 1 ? channels.push_back(image) : cv::split(image, channels);
    const Lengths size{static_cast<int>(pages.size()), channels[0].rows, channels[0].cols};
    for (std::size_t i = 0; volume.planes.empty() && i < channels.size(); ++i)
      volume.channels.push_back(make_planes_(size, channels[i].depth()));
    if (volume.channels.size() != channels.size() || volume.channels[0]->size != size ||
        volume.channels[0]->sample_depth != channels[0].depth())
      throw InputError("its pages differ in size or type, so they are not the planes of a volume");
    const auto plane = static_cast<int>(volume.planes.size());
    for (std::size_t i = 0; i < channels.size(); ++i)
      volume.channels[i]->write(plane, 0, channels[i]);
    volume.planes[page] = {plane, std::move(*frame)};
    volume.unread.insert(page);
  }
  return volume;
}

bool VolumeReader::filter(Volume& volume, const GoesOn& goes_on) {
  Frame& first = volume.planes.begin()->second.second;
  const ImageInfo& info = first.info;
  const auto context = std::make_shared<FrameContext>(*first.context);
  first.context = context;
  const auto count = static_cast<int>(volume.channels.size());
  const auto depth = static_cast<int>(volume.planes.size());
  cv::Mat picture;
  if (depth == 1) {
    std::vector<cv::Mat> colors;
    colors.reserve(count);
    for (const auto& planes : volume.channels)
      colors.push_back(planes->read(0, {0, planes->size[1]}));
    cv::merge(colors, picture);
  }
  const std::lock_guard lock(owner_.mutex_);
  double done = 0;
  for (int i = 0; i < count && owner_.processor_; ++i) {
    if (i == FrameLayout(info).alpha_of(count)) continue;
    std::shared_ptr<Planes>& planes = volume.channels[i];
    planes->size[0] = depth;
    planes = owner_.processor_->process({planes, std::max(volume.result_depth, CV_32F), info,
                                         make_planes_,
                                         [&](double share) {
                                           const double now = depth * (i + share) / count;
                                           return goes_on(now - std::exchange(done, now));
                                         },
                                         &context->findings, picture});
    if (!planes) return false;
  }
  return true;
}

}  // namespace fourcorner::sequence
