#pragma once

#include <atomic>
#include <future>
#include <set>

#include "engine/sequence/context.hpp"
#include "engine/volume/volume_processor.hpp"

namespace fourcorner::sequence {

/// The filters up to the last whose PSF has depth. They need whole volumes, so they work between
/// the reader and the Processor.
class Volumes {
 public:
  /// Throws SettingsError.
  Volumes(const Options& options, NamedImages images);

  bool any() const { return !deep_.empty(); }
  /// What is left for the Processor.
  const Options& later() const { return later_; }
  void start(BackendChoice backend);

 private:
  friend class VolumeReader;

  Options options_;
  NamedImages images_;
  psf::Library psfs_;
  cv::Range deep_{0, 0};
  Options earlier_;
  Options later_;
  std::mutex mutex_;  ///< One volume at a time has the budget.
  std::optional<VolumeProcessor> processor_;
};

/// Gives the frames of one recording as those filters leave them. It keeps a volume until all its
/// planes have been read.
class VolumeReader {
 public:
  /// It is told how many more frames are done, and returns false to stop.
  using GoesOn = std::function<bool(double frames)>;

  /// If it `works_ahead`, a file's next volume is filtered while one is being read.
  VolumeReader(Volumes& volumes, std::shared_ptr<const Recording> recording, MakePlanes make_planes,
               bool works_ahead = false);

  /// Nothing if there is no such frame, or if it was stopped.
  std::optional<Frame> read(PageId page, const FetchFrame& fetch, ImageAllocator& allocator,
                            const GoesOn& goes_on);

 private:
  struct Work {
    ~Work() { is_wanted = false; }

    std::atomic<double> frames_done = 0;
    std::atomic<bool> is_wanted = true;
    std::future<bool> ending;
  };

  struct Volume {
    std::vector<std::shared_ptr<Planes>> channels{};  ///< These are colours, alpha or bands.
    int result_depth = 0;
    std::map<PageId, std::pair<int, Frame>> planes{};  ///< Each has its number, and no pixels.
    std::set<PageId> unread{};
    std::unique_ptr<Work> work{};  ///< It is set while another thread filters the volume.
  };
  using Held = std::list<Volume>::iterator;

  Held holder_of(PageId page);
  Held prepare(PageId page, const FetchFrame& fetch, const GoesOn& goes_on);
  Volume gather_after(PageId page, const FetchFrame& fetch, const GoesOn& goes_on);
  void start_filtering(Volume next);
  Volume gather(const std::vector<PageId>& pages, const FetchFrame& fetch, const GoesOn& goes_on);
  bool filter(Volume& volume, const GoesOn& goes_on);

  Volumes& owner_;
  std::shared_ptr<const Recording> recording_;
  MakePlanes make_planes_;
  bool works_ahead_;
  std::optional<Processor> earlier_;
  ContextReader earlier_context_;
  std::list<Volume> volumes_;
};

}  // namespace fourcorner::sequence
