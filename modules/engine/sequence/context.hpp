#pragma once

#include <mutex>

#include "core/backend.hpp"
#include "core/lru_cache.hpp"
#include "engine/sequence/dependencies.hpp"
#include "engine/sequence/frame_survey.hpp"

namespace fourcorner::sequence {

/// Returns the frames that a survey looks at, which lie in the middles of equal stretches.
std::vector<std::int64_t> surveyed_ranks(std::int64_t length, int count);

/// Gives frames the window and the survey that their filters ask for. Both go by the frames' places
/// alone, so a result never depends on where reading began. Copies share their surveys, and each
/// may be used by another thread.
class ContextReader {
 public:
  ContextReader(Options options, NamedImages images, std::shared_ptr<const Recording> recording);

  /// Whether frames of that type get anything. Deep ones get the most.
  static bool is_needed(const Options& options, int type = CV_16U);

  /// Where one is given, a survey reads several frames at once, each by a fetch that it has made.
  using OpenFetch = std::function<FetchFrame()>;

  /// Frames that are read in order are each fetched once, apart from the surveyed ones.
  std::optional<Frame> read(PageId page, const FetchFrame& fetch, const OpenFetch& open = {});
  /// In place of `read`, for a frame that needs no window.
  void add_survey(Frame& frame, PageId page, const FetchFrame& fetch, const OpenFetch& open = {});
  /// Takes what another reader has settled for that page's sequence.
  void adopt_survey(PageId page, std::shared_ptr<const Surveyed> surveyed);

 private:
  struct Surveys {
    explicit Surveys(FrameSurvey given) : survey(std::move(given)) {}

    std::mutex mutex;
    FrameSurvey survey;
    std::map<int, std::shared_ptr<const Surveyed>> by_sequence;
  };

  std::optional<Frame> with_window(PageId page, const FetchFrame& fetch);
  std::shared_ptr<const Surveyed> survey(PageId page, int count, const FetchFrame& fetch,
                                         const OpenFetch& open);

  Options options_;
  std::shared_ptr<const Recording> recording_;
  filter::OtherFrames frames_ = other_frames(options_);
  LruCache<PageId, std::optional<Frame>> cache_{2U * (frames_.before + frames_.after + 1),
                                                SIZE_MAX};
  std::shared_ptr<Surveys> surveys_;
};

}  // namespace fourcorner::sequence
