#include "engine/sequence/state.hpp"

#include <algorithm>
#include <bit>
#include <opencv2/core.hpp>
#include <set>
#include <utility>

#include "core/frame_rules.hpp"
#include "engine/backends.hpp"
#include "engine/sequence/dependencies.hpp"
#include "motion/records.hpp"

namespace fourcorner {
namespace {

bool follows(const Options& options, const Frame& frame) {
  return aligns(options) && !frame.alignment && frame.info.place.channel != options.align.channel;
}

bool leads(const Options& options, const Frame& frame) {
  return aligns(options) && !frame.alignment && !follows(options, frame);
}

std::array<int, 3> moment_of(const Frame& frame) {
  return {frame.info.place.position, frame.info.place.plane, frame.info.place.time};
}

/// Null unless it `is_needed`.
template <class Memory>
std::shared_ptr<Memory> memory_for(const Frame& frame, bool is_needed,
                                   std::map<int, std::shared_ptr<Memory>>& memories) {
  if (!is_needed || frame.starts_sequence) memories.clear();
  if (!is_needed) return nullptr;
  std::shared_ptr<Memory>& memory = memories[frame.info.place.sequence];
  if (!memory) memory = std::make_shared<Memory>();
  return memory;
}

}  // namespace

void SequenceState::add_context(const Options& options, const NamedImages& images, Frame& frame) {
  if (frame.context) return;
  std::vector<Frame> window = earlier_frames(options, frame);
  const auto before = static_cast<int>(window.size());
  const auto surveyed = survey(options, images, frame);
  if (before > 0 || surveyed)
    frame.context =
        std::make_shared<FrameContext>(FrameContext{std::move(window), before, surveyed});
}

void SequenceState::add_saved_alignment(const Options& options, const NamedImages& images,
                                        Frame& frame) {
  if (options.align.from.empty() || frame.alignment) return;
  if (!saved_ || saved_->from() != options.align.from) saved_.emplace(images, options.align.from);
  if (frame.starts_sequence) next_saved_ = 0;
  frame.alignment = saved_->of_frame(next_saved_++);
  frame.alignment->dz.reset();
}

/// The pictures that a program passes one by one may be unrelated, so only video is surveyed.
std::shared_ptr<const Surveyed> SequenceState::survey(const Options& options,
                                                      const NamedImages& images,
                                                      const Frame& frame) {
  if (!frame.info.is_video || sequence::FrameSurvey::frames_wanted(options, frame) == 0)
    return nullptr;
  if (!live_ || live_->options != options || frame.starts_sequence)
    live_.emplace(LiveSurvey{options, {options, images, true}});
  // It looks often at first, and then every two seconds or so.
  const auto seen = static_cast<std::uint64_t>(live_->frames++);
  if (seen % 64 != 0 && !std::has_single_bit(seen)) return live_->surveyed;
  live_->survey.add(frame);
  const auto surveyed = live_->survey.settle();
  if (!surveyed || !live_->surveyed || *surveyed != *live_->surveyed) live_->surveyed = surveyed;
  return live_->surveyed;
}

std::vector<Frame> SequenceState::earlier_frames(const Options& options, const Frame& frame) {
  const int before = sequence::other_frames(options).before;
  if (before == 0 || frame.starts_sequence) earlier_frames_.clear();
  if (before == 0) return {};
  std::vector<Frame>& earlier = earlier_frames_[frame.info.place.sequence];
  std::erase_if(earlier, [&](const Frame& each) {
    return each.size() != frame.size() || each.type() != frame.type();
  });
  earlier.erase(earlier.begin(),
                earlier.end() - std::min<std::ptrdiff_t>(before, std::ssize(earlier)));
  std::vector<Frame> window = earlier;
  // The caller may use its pixels again.
  earlier.push_back(
      {.image = host_pixels(options.device, frame).clone(), .info = {.chroma = frame.info.chroma}});
  return window;
}

bool SequenceState::awaits_leader(const Options& options, const Frame& frame) const {
  if (!follows(options, frame)) return false;
  const auto lead = leads_.find(moment_of(frame));
  return lead != leads_.end() && !lead->second;
}

void SequenceState::begin(Submission& submission) {
  const Options& options = submission.settings->options;
  Frame& frame = submission.frame;
  begin_alignment(submission);
  submission.tracks = memory_for(frame, tracks(options), track_memories_);
  if (submission.tracks) submission.track_requests = with_places(frame);
  if (std::exchange(must_restart_, false)) frame.starts_sequence = true;
  submission.sequence =
      memory_for(frame, options.features.match.against == MatchTarget::previous, match_memories_);
}

/// An id that is not known has ended already.
TrackRequests SequenceState::with_places(const Frame& frame) {
  TrackRequests requests{.start = frame.tracks.start, .prediction = frame.tracks.prediction};
  if (requests.prediction && !std::isnormal(cv::determinant(*requests.prediction)))
    throw InputError("the prediction must be a homography that can be inverted");
  if (frame.tracks.end.empty()) return requests;
  const std::set ids(frame.tracks.end.begin(), frame.tracks.end.end());
  for (const Named& each : tracks_by_slot_[frame.info.place.sequence]) {
    if (each.place >= 0 && ids.contains(each.track.id)) requests.end.push_back(each.place);
  }
  return requests;
}

void SequenceState::begin_alignment(Submission& submission) {
  const Options& options = submission.settings->options;
  Frame& frame = submission.frame;
  if (aligned_by_.first != options.align || aligned_by_.second != options.region) {
    aligned_by_ = {options.align, options.region};
    align_memories_.clear();
  }
  submission.align = memory_for(frame, aligns(options), align_memories_);
  if (leads(options, frame)) leads_[moment_of(frame)].reset();
  if (!follows(options, frame)) return;
  const auto lead = leads_.find(moment_of(frame));
  frame.alignment = (lead != leads_.end() ? lead->second : std::nullopt).value_or(Alignment{});
}

void SequenceState::complete(const Snapshot& settings, Result& result) {
  complete_matches(settings, result);
  if (tracks(settings.options)) name_tracks(result);
  if (leads(settings.options, result.input)) leads_[moment_of(result.input)] = result.alignment;
}

void SequenceState::complete_matches(const Snapshot& settings, Result& result) {
  const MatchOptions& options = settings.options.features.match;
  if (options.against != MatchTarget::previous || result.input.starts_sequence)
    previous_keypoints_.clear();
  const int sequence = result.input.info.place.sequence;
  Matches& matches = result.matches;
  if (options.against == MatchTarget::reference) {
    matches.other_keypoints = settings.reference_keypoints;
  } else if (previous_keypoints_.contains(sequence)) {
    matches.other_keypoints = std::move(previous_keypoints_[sequence]);
  } else {
    matches.pairs.clear();
  }
  if (options.against == MatchTarget::previous) previous_keypoints_[sequence] = result.keypoints;
}

void SequenceState::name_tracks(Result& result) {
  std::vector<Named>& slots = tracks_by_slot_[result.input.info.place.sequence];
  const bool had_any =
      std::ranges::any_of(slots, [](const Named& each) { return each.place >= 0; });
  bool goes_on = false;
  std::size_t next = 0;
  for (Track& track : result.tracks) {
    const std::size_t slot = motion::slot_of(track.id);
    if (slots.size() <= slot) slots.resize(slot + 1);
    for (; next < slot; ++next) slots[next].place = -1;
    ++next;
    Track& before = slots[slot].track;
    if (std::exchange(slots[slot].place, track.id) == track.id && track.age > 0) {
      track.id = before.id;
      track.tail[0] = before.point;
      std::copy(before.tail.begin(), before.tail.end() - 1, track.tail.begin() + 1);
      goes_on = true;
    } else {
      track.id = next_track_id_++;
      track.tail.fill(track.point);
    }
    before = track;
  }
  slots.resize(next);
  if (had_any && !goes_on && !result.input.starts_sequence)
    result.diagnostics.push_back({codes::tracks_lost, "every track was lost"});
}

}  // namespace fourcorner
