#include "engine/sequence/context.hpp"

#include <deque>
#include <future>

#include "fourcorner/error.hpp"

namespace fourcorner::sequence {

static FrameContext& new_context(Frame& frame) {
  const auto own = std::make_shared<FrameContext>(frame.context ? *frame.context : FrameContext{});
  frame.context = own;
  return *own;
}

/// Loose images stand alone for filters and features, but not for aligning.
static Options for_survey(Options options, const Recording& recording) {
  if (recording.kind() != Recording::Kind::series) return options;
  options.filters.clear();
  options.features.detector = Detector::none;
  return options;
}

std::vector<std::int64_t> surveyed_ranks(std::int64_t length, int count) {
  std::vector<std::int64_t> ranks(std::min<std::int64_t>(count, length));
  for (std::int64_t i = 0; i < std::ssize(ranks); ++i)
    ranks[i] = (2 * i + 1) * length / (2 * std::ssize(ranks));
  return ranks;
}

ContextReader::ContextReader(Options options, NamedImages images,
                             std::shared_ptr<const Recording> recording)
    : options_(std::move(options)),
      recording_(std::move(recording)),
      surveys_(std::make_shared<Surveys>(
          FrameSurvey(for_survey(options_, *recording_), std::move(images), false))) {}

bool ContextReader::is_needed(const Options& options, int type) {
  return other_frames(options).has_window() || FrameSurvey::frames_wanted(options, type, false) > 0;
}

std::optional<Frame> ContextReader::read(PageId page, const FetchFrame& fetch,
                                         const OpenFetch& open) {
  std::optional<Frame> frame = with_window(page, fetch);
  if (frame) add_survey(*frame, page, fetch, open);
  return frame;
}

void ContextReader::add_survey(Frame& frame, PageId page, const FetchFrame& fetch,
                               const OpenFetch& open) {
  if (FrameSurvey::frames_wanted(options_, frame) == 0) return;
  FrameContext& context = new_context(frame);
  const int count = FrameSurvey::frames_wanted(surveys_->survey.options(), frame);
  if (count == 0 || recording_->rank_of(page).second == 1) return;
  const std::lock_guard lock(surveys_->mutex);
  auto& known = surveys_->by_sequence;
  const int sequence = recording_->place_of(page).sequence;
  if (!known.contains(sequence)) known.emplace(sequence, survey(page, count, fetch, open));
  context.surveyed = known.at(sequence);
}

void ContextReader::adopt_survey(PageId page, std::shared_ptr<const Surveyed> surveyed) {
  const std::lock_guard lock(surveys_->mutex);
  surveys_->by_sequence[recording_->place_of(page).sequence] = std::move(surveyed);
}

std::optional<Frame> ContextReader::with_window(PageId page, const FetchFrame& fetch) {
  const auto cached = [&](PageId each) {
    return *cache_.get(each, 0,
                       [&] { return std::make_shared<std::optional<Frame>>(fetch(each)); });
  };
  std::vector<Frame> window;
  int before = 0;
  std::optional<Frame> frame;
  std::vector<PageId> pages = window_around(*recording_, page, frames_);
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
  FrameContext& context = new_context(*frame);
  context.window = std::move(window);
  context.before = before;
  return frame;
}

std::shared_ptr<const Surveyed> ContextReader::survey(PageId page, int count,
                                                      const FetchFrame& fetch,
                                                      const OpenFetch& open) {
  FrameSurvey& own = surveys_->survey;
  own.clear();
  const auto [rank, length] = recording_->rank_of(page);
  const std::vector<std::int64_t> ranks = surveyed_ranks(length, count);
  const std::int64_t stretches = std::ssize(ranks);
  // Each decoder has threads of its own.
  std::vector<FetchFrame> fetches(open ? std::clamp(cv::getNumberOfCPUs() / 3, 2, 6) : 1);
  for (FetchFrame& each : fetches) each = open ? open() : std::cref(fetch);
  std::deque<std::future<std::optional<Frame>>> coming;
  for (std::int64_t i = 0; i < stretches || !coming.empty(); coming.pop_front()) {
    for (; i < stretches && coming.size() < fetches.size(); ++i) {
      const PageId middle = recording_->step(page, ranks[i] - rank).value_or(page);
      const auto through = std::cref(fetches[i % fetches.size()]);
      coming.push_back(
          open ? std::async(std::launch::async, &ContextReader::with_window, *this, middle, through)
               : std::async(std::launch::deferred, &ContextReader::with_window, this, middle,
                            through));
    }
    try {
      if (std::optional<Frame> frame = coming.front().get()) own.add(std::move(*frame));
    } catch (const InputError&) {
      // A damaged frame is reported when its own turn comes.
      continue;
    }
  }
  return own.settle();
}

}  // namespace fourcorner::sequence
