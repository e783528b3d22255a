#pragma once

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

  VolumeReader(Volumes& volumes, std::shared_ptr<const Recording> recording,
               MakePlanes make_planes);

  /// Nothing if there is no such frame, or if it was stopped.
  std::optional<Frame> read(PageId page, const FetchFrame& fetch, ImageAllocator& allocator,
                            const GoesOn& goes_on);

 private:
  struct Volume {
    std::vector<std::shared_ptr<Planes>> channels{};  ///< These are colours, alpha or bands.
    int result_depth = 0;
    std::map<PageId, std::pair<int, Frame>> planes{};  ///< Each has its number, and no pixels.
    std::set<PageId> unread{};
  };

  Volume gather(const std::vector<PageId>& pages, const FetchFrame& fetch, const GoesOn& goes_on);
  bool filter(Volume& volume, const GoesOn& goes_on);

  Volumes& owner_;
  std::shared_ptr<const Recording> recording_;
  MakePlanes make_planes_;
  std::optional<Processor> earlier_;
  ContextReader earlier_context_;
  std::list<Volume> volumes_;
};

}  // namespace fourcorner::sequence
