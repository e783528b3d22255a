#include "viewer/play/lead_in.hpp"

#include <algorithm>

#include "core/frame_rules.hpp"

namespace fourcorner::app::viewer {
namespace {

/// Keeps a jump quick. Further back, a chain of alignments is bridged in one step.
constexpr std::int64_t longest_chain = 32;

/// How many of the frames just before one it depends on.
std::int64_t memory_of(const Options& options) {
  const AlignOptions& align = options.align;
  const bool chains = align.against == AlignTarget::previous || align.against == AlignTarget::mean;
  if (aligns(options) && chains && align.smooth == 0) return longest_chain;
  if (tracks(options) || (aligns(options) && align.smooth > 0)) return std::ssize(Track().tail);
  return options.features.match.against == MatchTarget::previous ? 1 : 0;
}

std::vector<Position> earlier_frames(const Options& options, const Place& place) {
  const auto [file, frame] = place.position;
  const bool by_files = place.info.frame_count == 1;
  std::int64_t index = by_files ? file : frame;
  if (place.axes) {
    const std::vector<std::int64_t>& pages = place.axes->sequence_of(frame);
    index = std::ranges::lower_bound(pages, frame) - pages.begin();
  }
  std::vector<Position> earlier;
  const auto add = [&, here = place.position](std::int64_t each) {
    if (place.axes) each = place.axes->sequence_of(here.frame)[each];
    earlier.push_back(by_files ? Position{static_cast<int>(each), 0} : Position{here.file, each});
  };
  const std::int64_t start = std::max<std::int64_t>(index - memory_of(options), 0);
  const bool needs_first = aligns(options) && options.align.smooth == 0 &&
                           options.align.against != AlignTarget::reference;
  if (needs_first && start > 0) add(0);
  for (std::int64_t each = start; each < index; ++each) add(each);
  return earlier;
}

}  // namespace

std::vector<Position> lead_in(const Options& options, const Place& place, bool follows_on) {
  std::vector<Position> own = follows_on ? std::vector<Position>() : earlier_frames(options, place);
  if (!place.axes || !aligns(options)) return own;
  // The other channels take their alignment from the leading one.
  own.push_back(place.position);
  std::vector<Position> all;
  for (const Position each : own) {
    const auto leader = place.axes->moved(each.frame, Axes::channel, options.align.channel);
    if (leader && *leader != each.frame) all.push_back({each.file, *leader});
    all.push_back(each);
  }
  all.pop_back();
  return all;
}

}  // namespace fourcorner::app::viewer
