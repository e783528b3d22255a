#include "engine/sequence/recording_aligner.hpp"

#include "core/frame_rules.hpp"
#include "engine/backends.hpp"

namespace fourcorner::sequence {

static bool has_volumes(const Recording& recording) {
  return recording.lengths()[0] > 1 && recording.lengths()[1] > 1;
}

bool RecordingAligner::takes(const Options& options, const Recording& recording) {
  return !options.align.from.empty() || (aligns(options) && has_volumes(recording));
}

void RecordingAligner::start(std::shared_ptr<const Recording> recording) {
  recording_ = std::move(recording);
  if (!options_.align.from.empty()) saved_.emplace(images_, options_.align.from);
  tracks_.clear();
  forget_planes();
}

Alignment RecordingAligner::alignment_of(PageId page, const Frame& frame, const FetchFrame& fetch) {
  if (saved_) {
    Alignment alignment = saved_->of_page(*recording_, page);
    alignment.dz =
        has_volumes(*recording_) ? std::optional(alignment.dz.value_or(0)) : std::nullopt;
    return alignment;
  }
  const StackPlace place = recording_->place_of(page);
  Track& track = tracks_[place.position];
  const PageId leader =
      recording_->moved(page, &StackPlace::channel, options_.align.channel).value_or(page);
  for (int time = static_cast<int>(track.alignments.size()); time <= place.time; ++time) {
    if (!track.aligner) {
      track.aligner =
          spare_ ? std::move(spare_) : std::make_unique<VolumeAligner>(options_, images_, frame);
      track.aligner->restart();
    }
    const auto earlier = recording_->moved(leader, &StackPlace::time, time);
    const std::vector<PageId> pages =
        earlier ? recording_->volume_of(*earlier) : std::vector<PageId>();
    track.alignments.push_back(track.aligner->measure(
        static_cast<int>(pages.size()), [&](int plane) { return fetch(pages[plane]); }));
    if (time + 1 == recording_->lengths()[0]) spare_ = std::move(track.aligner);
  }
  return track.alignments[place.time];
}

void RecordingAligner::shift(PageId page, Frame& frame, const FetchFrame& fetch) {
  const double dz = frame.alignment ? frame.alignment->dz.value_or(0) : 0;
  if (dz == 0) return;
  check_frame(frame);
  const double last = static_cast<double>(recording_->volume_of(page).size()) - 1;
  const double wanted = recording_->place_of(page).plane + dz;
  const double within = std::clamp(wanted, 0.0, last);
  const double z =
      options_.align.interpolation == Interpolation::nearest ? std::round(within) : within;
  const auto plane = [&](double number) {
    const PageId id =
        recording_->moved(page, &StackPlace::plane, static_cast<int>(number)).value_or(page);
    const std::optional<Frame> other =
        *planes_->get(id, 0, [&] { return std::make_shared<std::optional<Frame>>(fetch(id)); });
    return other && other->size() == frame.size() && other->type() == frame.type() ? *other : frame;
  };
  const Frame before = plane(std::floor(z));
  const Frame after = plane(std::ceil(z));
  if (!blender_) blender_ = make_volume_motion(options_.device, frame);
  blender_->blend(
      before, after,
      {static_cast<float>(z - std::floor(z)), static_cast<int>(z),
       holes_of(options_.missing, frame.info), !repeats_ends_ && std::abs(wanted - within) > 0.5},
      frame);
}

std::optional<Frame> RecordingAligner::read(PageId page, const FetchFrame& fetch) {
  std::optional<Frame> frame = fetch(page);
  if (!frame) return frame;
  frame->alignment = alignment_of(page, *frame, fetch);
  shift(page, *frame, fetch);
  return frame;
}

}  // namespace fourcorner::sequence
