#pragma once

#include <filesystem>
#include <mutex>

#include "engine/volume/volume_processor.hpp"
#include "fourcorner/source.hpp"

namespace fourcorner::batch {

/// The filters up to the last whose PSF has depth. They need whole volumes, so they work between
/// the reader and the run's Processor.
class Volumes {
 public:
  /// Throws SettingsError.
  explicit Volumes(const Options& options);

  bool any() const { return !deep_.empty(); }
  /// What is left for the Processor.
  const Options& later() const { return later_; }
  void start(BackendChoice backend, const std::filesystem::path& folder);

  /// Gives the same frames in the same order, filtered. `on_progress` has the input's share.
  std::unique_ptr<Source> filter(std::unique_ptr<Source> source,
                                 std::function<void(double)> on_progress);

 private:
  class FilteredSource;

  Options options_;
  psf::Library psfs_;
  cv::Range deep_{0, 0};
  Options earlier_;
  Options later_;
  std::filesystem::path folder_;
  std::mutex mutex_;  ///< One volume at a time has the budget.
  std::optional<VolumeProcessor> processor_;
};

}  // namespace fourcorner::batch
