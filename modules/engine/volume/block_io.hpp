#pragma once

#include "core/planes.hpp"

namespace fourcorner {

/// Counts a plane's samples with its holes bridged. Returns false if it has nothing but holes.
/// Throws InputError for infinity.
bool add_plane(const cv::Mat& samples, const VolumeScope& scope, SampleSums& sums);

/// For a volume that the host reads and writes a few rows at a time.
class HostBlockIo final : public BlockIo {
 public:
  /// With `has_whole_rows`, no block ends within a row of the region.
  HostBlockIo(const Planes& in, Planes& out, const VolumeScope& scope, const BlockPlan& plan,
              VolumeBackend& backend, bool has_whole_rows);

  std::optional<SampleSums> start(const std::function<bool()>& goes_on) override;
  void load(const BlockPlace& place) override;
  void store(const BlockPlace& place) override;

 private:
  int stand_in_for(int plane) const;
  void start_plane(int plane, SampleSums& sums);

  const Planes& in_;
  Planes& out_;
  VolumeScope scope_;
  bool can_have_holes_;
  bool replaces_all_;  ///< No sample of the input shows through, so the result need not start as
                       ///< one.
  const BlockPlan& plan_;
  VolumeBackend& backend_;
  std::vector<int> planes_with_data_;
};

}  // namespace fourcorner
