#pragma once

#include "core/backend.hpp"
#include "core/lru_cache.hpp"
#include "engine/psf/library.hpp"

namespace fourcorner {

/// Validated settings, with the images that they name.
class Snapshots {
 public:
  /// Throws SettingsError.
  Snapshots(const Options& options, const NamedImages& images);

  const Options& options() const { return common_->options; }
  /// A PSF may depend on the channel and the voxel size. Throws InputError.
  std::shared_ptr<const Snapshot> for_frame(const ImageInfo& info);

 private:
  psf::Library psfs_;
  std::shared_ptr<const Snapshot> common_;
  LruCache<std::pair<int, VoxelSize>, const Snapshot> special_{16, 16};
};

}  // namespace fourcorner
