#pragma once

#include <mutex>

#include "core/backend.hpp"
#include "core/lru_cache.hpp"
#include "engine/named_image.hpp"
#include "engine/sequence/dependencies.hpp"

namespace fourcorner::sequence {

/// Gives frames the window and the survey that their filters ask for. Both go by the frames' places
/// alone, so a result never depends on where reading began. Copies share their surveys, and each
/// may be used by another thread.
class ContextReader {
 public:
  ContextReader(Options options, NamedImages images, std::shared_ptr<const Recording> recording)
      : options_(std::move(options)),
        images_(std::move(images)),
        recording_(std::move(recording)) {}

  static bool is_needed(const Options& options);

  /// Frames that are read in order are each fetched once, apart from the surveyed ones.
  std::optional<Frame> read(PageId page, const FetchFrame& fetch);

 private:
  using Settled = std::vector<std::pair<Filter, Filter>>;
  struct Surveys {
    std::mutex mutex;
    std::map<int, std::shared_ptr<const Settled>> by_sequence;
  };

  std::optional<Frame> with_window(PageId page, filter::OtherFrames frames, const FetchFrame& fetch,
                                   std::shared_ptr<const Settled> settled);
  Settled survey(PageId page, const FetchFrame& fetch);

  Options options_;
  NamedImages images_;
  std::shared_ptr<const Recording> recording_;
  filter::OtherFrames frames_ = other_frames(options_);
  LruCache<PageId, std::optional<Frame>> cache_{2U * (frames_.before + frames_.after + 1),
                                                SIZE_MAX};
  std::shared_ptr<Surveys> surveys_ = std::make_shared<Surveys>();
};

}  // namespace fourcorner::sequence
