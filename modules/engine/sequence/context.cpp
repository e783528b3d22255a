#include "engine/sequence/context.hpp"

#include "core/frame_rules.hpp"
#include "engine/processor_access.hpp"

namespace fourcorner::sequence {

bool ContextReader::is_needed(const Options& options) {
  const filter::OtherFrames frames = other_frames(options);
  return frames.before + frames.after + frames.surveyed > 0;
}

std::optional<Frame> ContextReader::read(PageId page, const FetchFrame& fetch) {
  std::shared_ptr<const Settled> settled;
  if (frames_.surveyed > 0 && recording_->kind() != Recording::Kind::series) {
    const std::lock_guard lock(surveys_->mutex);
    auto& own = surveys_->by_sequence[recording_->place_of(page).sequence];
    if (!own) own = std::make_shared<Settled>(survey(page, fetch));
    settled = own;
  }
  return with_window(page, frames_, fetch, settled);
}

std::optional<Frame> ContextReader::with_window(PageId page, filter::OtherFrames frames,
                                                const FetchFrame& fetch,
                                                std::shared_ptr<const Settled> settled) {
  const auto cached = [&](PageId each) {
    return *cache_.get(each, 0,
                       [&] { return std::make_shared<std::optional<Frame>>(fetch(each)); });
  };
  std::vector<Frame> window;
  int before = 0;
  std::optional<Frame> frame;
  std::vector<PageId> pages = window_around(*recording_, page, frames);
  pages.insert(std::ranges::lower_bound(pages, page), page);
  for (const PageId each : pages) {
    const std::optional<Frame> read = cached(each);
    // A video's end shows only now.
    if (!read && each >= page) break;
    if (each == page) frame = read;
    if (read && each != page) window.push_back(*read);
    if (read && each < page) ++before;
  }
  if (!frame) return frame;
  const auto context =
      std::make_shared<FrameContext>(frame->context ? *frame->context : FrameContext{});
  context->window = std::move(window);
  context->before = before;
  context->settled = std::move(settled);
  frame->context = context;
  return frame;
}

/// Each filter sees the chosen frames as the filters before it leave them.
ContextReader::Settled ContextReader::survey(PageId page, const FetchFrame& fetch) {
  Settled settled;
  Options so_far = only_filtering(options_, {});
  so_far.output.save = {};
  const auto [rank, length] = recording_->rank_of(page);
  for (const Filter& each : options_.filters) {
    so_far.filters.push_back(each);
    const filter::Descriptor& own = filter::descriptor_of(each);
    const std::int64_t count = std::min<std::int64_t>(filter::other_frames(each).surveyed, length);
    if (count == 0) continue;
    Processor processor = ProcessorAccess::make(so_far, images_);
    const std::string kind = own.finding({}, {}).kind;
    std::vector<std::vector<Finding>> findings;
    for (std::int64_t i = 0; i < count; ++i) {
      // It takes the middles of equal stretches.
      const PageId chosen =
          recording_->step(page, (2 * i + 1) * length / (2 * count) - rank).value_or(page);
      std::optional<Frame> frame =
          with_window(chosen, other_frames(so_far), fetch, std::make_shared<Settled>(settled));
      if (!frame) continue;
      processor.submit(std::move(*frame));
      std::erase_if(findings.emplace_back(processor.collect().findings),
                    [&](const Finding& found) { return found.kind != kind; });
    }
    settled.emplace_back(each, own.settle(each, findings));
  }
  return settled;
}

}  // namespace fourcorner::sequence
