#pragma once

#include "core/planes.hpp"
#include "engine/psf/library.hpp"
#include "engine/sequence/tiler.hpp"

namespace fourcorner {

/// Applies the filters of the settings that have a PSF to whole volumes, in blocks where it must.
class VolumeProcessor {
 public:
  /// What a block must know of its volume, to be filtered apart from it.
  struct Whole {
    int planes;
    double no_data;
    SampleSums sums;
    filter::Exposure exposure;
  };

  struct Task {
    std::shared_ptr<Planes> planes;
    int result_depth;
    ImageInfo info;
    MakePlanes make_planes;
    std::function<bool(double share)> goes_on;
    std::vector<Finding>* findings = nullptr;  ///< It gets what the filters have measured.
    cv::Mat picture{};  ///< A volume of one plane is measured with all its colours, as a frame is.
    const Whole* whole = nullptr;  ///< It is set if the planes are only a block.
  };

  /// `backend` is `cuda` or `cpu`. `filters` are indices into the options' own.
  VolumeProcessor(Options options, psf::Library psfs, cv::Range filters, BackendChoice backend);

  /// Null if it was stopped.
  std::shared_ptr<Planes> process(const Task& task);
  /// False if it was stopped. Throws InputError unless there is exactly one filter.
  bool process(const DeviceVolume& volume, const std::function<bool(double share)>& goes_on);

  // These two are for a single filter, whose blocks the caller hands out.
  Division division_of(Lengths size, const ImageInfo& info) const;
  Whole measure(const Planes& volume, const ImageInfo& info) const;

 private:
  /// One filter, planned for volumes of one kind.
  struct Step {
    std::tuple<int, psf::Instrument, Lengths, int> key;
    Division division;
    BlockPlan plan;
    double spare_bytes;  ///< It is 0 unless the volume is one block.
    std::shared_ptr<VolumeBackend> backend;
  };

  std::vector<int> filters_for(int channel) const;
  VolumeScope scope_for(const Planes& planes, const ImageInfo& info, const Whole* whole) const;
  const Step& step_for(int filter, const Task& task, const Planes& planes,
                       const VolumeScope& scope);
  /// It has no back end yet. The PSF is that of a volume of so many `planes`.
  Step plan_step(int filter, const psf::Instrument& instrument, Lengths size, int planes) const;
  static std::unique_ptr<BlockIo> open(const Step& step, const Planes& in, Planes& out,
                                       const VolumeScope& scope);
  static bool run(const Step& step, BlockIo& io, const Whole* whole,
                  const std::function<bool(double)>& goes_on);

  Options options_;
  psf::Library psfs_;
  cv::Range filters_;
  BackendChoice backend_;
  std::optional<Step> last_;  ///< Only one, since it may take the whole budget.
};

}  // namespace fourcorner
