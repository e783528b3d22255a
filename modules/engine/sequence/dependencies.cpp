#include "engine/sequence/dependencies.hpp"

#include "core/frame_rules.hpp"

namespace fourcorner::sequence {

filter::OtherFrames other_frames(const Options& options) {
  filter::OtherFrames most;
  for (const Filter& each : options.filters) {
    const filter::OtherFrames own = filter::other_frames(each);
    most = {std::max(most.before, own.before), std::max(most.after, own.after),
            std::max(most.surveyed, own.surveyed)};
  }
  return most;
}

Dependencies::Dependencies(const Options& options)
    : previous(options.features.match.against == MatchTarget::previous),
      all_before(tracks(options)) {
  if (!aligns(options)) return;
  const AlignOptions& align = options.align;
  const bool measures = align.from.empty();
  leader = measures ? align.channel : 0;
  all_after = align.smooth > 0 || align.crop;
  first = measures && align.smooth == 0 && align.against != AlignTarget::reference;
  all_before |= all_after || (measures && align.against != AlignTarget::first &&
                              align.against != AlignTarget::reference);
}

std::vector<PageId> Dependencies::lead_in(const Recording& recording, PageId page,
                                          int longest_chain,
                                          const std::function<PageId(PageId)>& reference) const {
  const auto leader_of = [&](PageId each) {
    return leader ? recording.moved(each, &StackPlace::channel, *leader).value_or(each) : each;
  };
  const std::int64_t rank = recording.rank_of(page).first;
  const std::int64_t chain = std::min<std::int64_t>(all_before ? std::max(longest_chain, 1)
                                                    : previous ? 1
                                                               : 0,
                                                    rank);
  std::vector<PageId> pages;
  if (first) {
    const PageId own = leader_of(page);
    const PageId start = reference
                             ? reference(own)
                             : recording.step(own, -recording.rank_of(own).first).value_or(own);
    if (start < leader_of(recording.step(page, -chain).value_or(page))) pages.push_back(start);
  }
  for (std::int64_t back = chain; back >= 0; --back) {
    const PageId each = recording.step(page, -back).value_or(page);
    if (leader_of(each) != each) pages.push_back(leader_of(each));
    if (back > 0) pages.push_back(each);
  }
  return pages;
}

std::vector<PageId> window_around(const Recording& recording, PageId page,
                                  filter::OtherFrames frames) {
  std::vector<PageId> window;
  if (recording.kind() == Recording::Kind::series) return window;
  for (int step = -frames.before; step <= frames.after; ++step) {
    const std::optional<PageId> other = recording.step(page, step);
    if (other && step != 0) window.push_back(*other);
  }
  return window;
}

}  // namespace fourcorner::sequence
