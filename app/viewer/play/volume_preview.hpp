#pragma once

#include <atomic>
#include <future>
#include <stop_token>

#include "viewer/play/player.hpp"

namespace fourcorner::app::viewer {

/// Applies the filters that need whole volumes, in the background, to the volume that is looked at.
/// It keeps the results for as long as they hold and fit in `Options::memory`.
class VolumePreview {
 public:
  ~VolumePreview() { stop_.request_stop(); }

  /// `later` counts the filters at the end of the chain that are left to the pipeline.
  void set_options(Options options, std::size_t later);
  /// Starts on the volume of that frame, unless it is done, under way or has failed.
  void look_at(const Place& place, BackendChoice backend);
  /// True if a volume has just been added to `planes`. Throws what stopped it, once.
  bool poll();

  const std::shared_ptr<const StandIns>& planes() const { return planes_; }
  /// From 0 to 1, while it works.
  std::optional<double> share() const;

 private:
  void cancel();

  Options options_;
  std::shared_ptr<const StandIns> planes_ = std::make_shared<StandIns>();
  std::optional<Position> begun_;  ///< The volume's first plane.
  std::atomic<double> share_ = 0;
  std::stop_source stop_;
  std::future<StandIns> task_;
};

}  // namespace fourcorner::app::viewer
