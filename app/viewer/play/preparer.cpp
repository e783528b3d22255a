#include "viewer/play/preparer.hpp"

#include <utility>

#include "common/console.hpp"
#include "for_app/inputs.hpp"

namespace fourcorner::app::viewer {
namespace {

bool align_alike(const Options& a, const Options& b) {
  return a.align == b.align && a.region == b.region && a.missing == b.missing &&
         a.features.mask == b.features.mask;
}

}  // namespace

void Preparer::follow(const Preparation& preparation) {
  const bool has_new_options = now_.options != preparation.options;
  if (has_new_options && now_.options && !align_alike(*now_.options, *preparation.options))
    aligned_recording_.reset();
  if (has_new_options || now_.stand_ins != preparation.stand_ins) context_recording_.reset();
  now_ = preparation;
}

bool Preparer::renew_planes() {
  if (!playlist_.set_planes(planes_to_show(*now_.options))) return false;
  read_ahead_.clear();
  context_recording_.reset();
  return true;
}

std::vector<Position> Preparer::lead_in(const Place& place, bool restarts) const {
  Options options = *now_.options;
  // A jump must be quick. Further back, a chain of alignments is bridged in one step.
  const int longest_chain =
      sequence::Dependencies(options).first && options.align.against != AlignTarget::first
          ? 32
          : static_cast<int>(Track().tail.size());
  if (has_path(place.position) ||
      sequence::RecordingAligner::takes(options, *place.member.recording))
    options.align = {};
  sequence::Dependencies needs(options);
  if (!restarts) needs.previous = needs.first = needs.all_before = false;
  std::vector<Position> positions;
  for (const PageId page : needs.lead_in(*place.member.recording, place.page(), longest_chain))
    positions.push_back(place.position_of(page));
  return positions;
}

std::optional<Frame> Preparer::read(Position position, ImageAllocator& allocator) {
  while (!read_ahead_.empty()) {
    auto [its_position, frame] = std::move(read_ahead_.front());
    read_ahead_.pop_front();
    if (its_position == position) return frame;
  }
  return playlist_.read(position, allocator);
}

std::string Preparer::prepare(Position position, Frame& frame, ImageAllocator& allocator) {
  const Place place = playlist_.place_of(position);
  if (has_path(position)) {
    // What an export leaves out stays as it is.
    frame.alignment = now_.path->span.contains(position.frame)
                          ? now_.path->survey->alignment_of({0, position.frame})
                          : Alignment{.found = true};
  }
  const Frame own = frame;
  if (now_.stand_ins->contains(position)) frame.image = now_.stand_ins->at(position);
  std::string problem;
  if (sequence::RecordingAligner::takes(*now_.options, *place.member.recording))
    problem = align_whole(place, own, frame, allocator);
  if (sequence::ContextReader::is_needed(*now_.options, own.type()))
    frame.context = context_of(place, allocator);
  return problem;
}

std::string Preparer::align_whole(const Place& place, const Frame& own, Frame& frame,
                                  ImageAllocator& allocator) {
  if (std::exchange(aligned_recording_, place.member.recording) != place.member.recording)
    aligner_.emplace(*now_.options, read_named_image, false).start(place.member.recording);
  const auto stored = [&](PageId page) {
    if (is_cancelled_()) throw InputError("it was closed");
    return playlist_.read(place.position_of(page), allocator);
  };
  const auto shown = [&](PageId page) {
    const auto found = now_.stand_ins->find(place.position_of(page));
    return found != now_.stand_ins->end() ? Frame{.image = found->second} : stored(page);
  };
  try {
    frame.alignment = aligner_->alignment_of(place.page(), own, stored);
    aligner_->forget_planes();
    aligner_->shift(place.page(), frame, shown);
    return {};
  } catch (const Error& error) {
    frame.alignment = frame.alignment.value_or(Alignment{});
    return error.what();
  }
}

std::shared_ptr<const FrameContext> Preparer::context_of(const Place& place,
                                                         ImageAllocator& allocator) {
  if (std::exchange(context_recording_, place.member.recording) != place.member.recording) {
    context_.emplace(*now_.options, read_named_image, place.member.recording);
    read_ahead_.clear();
  }
  const int after = sequence::other_frames(*now_.options).after;
  const auto fetch = [&](PageId page) {
    const Position position = place.position_of(page);
    std::optional<Frame> frame = playlist_.read(position, allocator);
    const std::int64_t lead = page.frame - place.page().frame;
    if (frame && place.info.frame_rate > 0 && lead > 0 && lead <= after)
      read_ahead_.emplace_back(position, *frame);
    if (frame && now_.stand_ins->contains(position)) frame->image = now_.stand_ins->at(position);
    return frame;
  };
  try {
    if (const auto frame = context_->read(place.page(), fetch)) return frame->context;
  } catch (const Error& error) {
    complain(place.name + ": " + error.what());
  }
  return std::make_shared<FrameContext>();
}

}  // namespace fourcorner::app::viewer
