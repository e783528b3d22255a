#pragma once

#include "core/lru_cache.hpp"
#include "engine/sequence/saved_transforms.hpp"
#include "engine/sequence/volume_aligner.hpp"

namespace fourcorner::sequence {

/// Gives a recording's pages the alignments that the Processor cannot find from each page alone:
/// saved ones, and those of whole volumes. It also shifts volumes along Z.
class RecordingAligner {
 public:
  /// Planes from beyond a volume's ends are black, unless it `repeats_ends` for a deconvolution.
  RecordingAligner(Options options, NamedImages images, bool repeats_ends)
      : options_(std::move(options)), images_(std::move(images)), repeats_ends_(repeats_ends) {}

  static bool takes(const Options& options, const Recording& recording);

  /// Turns to a recording, and keeps its plans and buffers.
  void start(std::shared_ptr<const Recording> recording);
  /// Earlier time points are measured first, if they have not been.
  Alignment alignment_of(PageId page, const Frame& frame, const FetchFrame& fetch);
  /// Replaces the page's pixels by those that its alignment's `dz` brings there.
  void shift(PageId page, Frame& frame, const FetchFrame& fetch);
  /// Call it when `fetch` will give other pixels than it did.
  void forget_planes() { planes_.emplace(3U * recording_->lengths()[2], SIZE_MAX); }
  /// Gives the page with its alignment, and shifted.
  std::optional<Frame> read(PageId page, const FetchFrame& fetch);

 private:
  /// One position on the stage.
  struct Track {
    std::unique_ptr<VolumeAligner> aligner{};
    std::vector<Alignment> alignments{};
  };

  Options options_;
  NamedImages images_;
  bool repeats_ends_;
  std::shared_ptr<const Recording> recording_;
  std::optional<SavedTransforms> saved_;
  std::map<int, Track> tracks_;
  std::unique_ptr<VolumeAligner> spare_;  ///< A position that is finished leaves it to the next.
  std::unique_ptr<VolumeMotion> blender_;
  std::optional<LruCache<PageId, std::optional<Frame>>> planes_;
};

}  // namespace fourcorner::sequence
