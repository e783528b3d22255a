#include "engine/volume/volume_processor.hpp"

#include <opencv2/core.hpp>

#include "core/frame_rules.hpp"
#include "engine/backends.hpp"
#include "engine/volume/block_io.hpp"
#include "engine/zero_padding.hpp"

namespace fourcorner {
namespace {

/// How far a deconvolution feels a block's edge. It goes by how widely the light is spread, which
/// along Z is often the PSF's whole depth.
int overlap_for(const cv::Mat1f& psf, int axis) {
  const int middle = psf.size[axis] / 2;
  double squares = 0;
  for (int i = 0; i < psf.size[axis]; ++i) {
    std::vector slice(3, cv::Range::all());
    slice[axis] = {i, i + 1};
    squares += cv::norm(psf(slice), cv::NORM_L1) * (i - middle) * (i - middle);
  }
  return middle == 0 ? 0 : std::max(middle, cvCeil(7 * std::sqrt(squares))) + 4;
}

AxisDemand demand_of(const BlockPlan& plan, int axis, int length) {
  const int reaches = filter::psf_use(plan.filter).spreads;
  const int psf_length = plan.psf.size[axis];
  const bool wraps = plan.border == Border::wrap;
  if (reaches == 0) return {length, psf_length / 2, psf_length / 2 * 2, wraps};
  // Undoing a blur reaches further than the blur did, but the margin is a guess in any case.
  return {length, reaches * overlap_for(plan.psf, axis),
          std::min(reaches * (psf_length / 2 * 2), std::max(2 * length, 32)), wraps};
}

class PlanesOnDevice final : public Planes {
 public:
  PlanesOnDevice(int device, const DeviceVolume& volume)
      : Planes(volume.size, volume.in_depth), device_(device), volume_(volume) {}

  cv::Mat read(int plane, cv::Range rows) const override {
    const std::size_t row = std::size_t{1} * plane * size[1] + rows.start;
    const auto* const start = static_cast<const std::byte*>(volume_.in);
    return download(device_, {.data = start + row * size[2] * CV_ELEM_SIZE(sample_depth),
                              .size = {size[2], rows.size()},
                              .type = sample_depth,
                              .stream = volume_.stream});
  }
  void write(int /*plane*/, int /*top*/, const cv::Mat& /*rows*/) override {
    throw Error("the input is only read");
  }

 private:
  int device_;
  DeviceVolume volume_;
};

}  // namespace

VolumeProcessor::VolumeProcessor(Options options, psf::Library psfs, cv::Range filters,
                                 BackendChoice backend)
    : options_(std::move(options)), psfs_(std::move(psfs)), filters_(filters), backend_(backend) {}

std::shared_ptr<Planes> VolumeProcessor::process(const Task& task) {
  const std::vector<int> own = filters_for(task.info.place.channel);
  std::shared_ptr<Planes> planes = task.planes;
  const Lengths size = planes->size;
  VolumeScope scope = scope_for(size, task.info);
  if (scope.has_fill_holes && std::isnan(scope.no_data) && has_zero_padding(*planes))
    scope.no_data = 0;
  for (std::size_t done = 0; done < own.size(); ++done) {
    const Step& step =
        step_for(own[done], task.info, {size[0], scope.region.height, scope.region.width});
    const auto result = task.make_planes(size, done + 1 == own.size() ? task.result_depth : CV_32F);
    HostBlockIo io(*planes, *result, scope, step.plan, *step.backend);
    const auto goes_on = [&](double share) {
      return task.goes_on((static_cast<double>(done) + share) / static_cast<double>(own.size()));
    };
    if (!run(step, io, goes_on)) return nullptr;
    planes = result;
  }
  return planes;
}

bool VolumeProcessor::process(const DeviceVolume& volume,
                              const std::function<bool(double)>& goes_on) {
  const std::vector<int> own = filters_for(0);
  if (own.size() != 1) throw InputError("a volume on a GPU takes exactly one filter");
  VolumeScope scope = scope_for(volume.size, {});
  if (scope.has_fill_holes && has_zero_padding(PlanesOnDevice(options_.device, volume)))
    scope.no_data = 0;
  const Step& step =
      step_for(own.front(), {}, {volume.size[0], scope.region.height, scope.region.width});
  const std::unique_ptr<BlockIo> io = step.backend->open(volume, scope);
  if (!io) throw InputError("a volume in device memory needs the CUDA back end");
  return run(step, *io, goes_on);
}

std::vector<int> VolumeProcessor::filters_for(int channel) const {
  std::vector<int> own;
  for (int i = filters_.start; i < filters_.end; ++i) {
    if (psf::applies_to(options_.filters[i], channel)) own.push_back(i);
  }
  return own;
}

VolumeScope VolumeProcessor::scope_for(Lengths size, const ImageInfo& info) const {
  check_region(options_.region, {size[2], size[1]});
  return {region_in(options_.region, {size[2], size[1]}),
          options_.missing.rule != MissingRule::none, no_data_of(options_.missing, info),
          options_.missing.rule == MissingRule::automatic};
}

const VolumeProcessor::Step& VolumeProcessor::step_for(int filter, const ImageInfo& info,
                                                       Lengths size) {
  const VoxelSize voxel = options_.voxel.or_else(info.voxel);
  const int channel = psfs_.depends_on_frame() ? info.place.channel : 0;
  const std::tuple key(filter, channel, size, voxel.xy, voxel.z);
  if (last_ && last_->key == key) return *last_;
  last_.reset();

  BlockPlan plan{options_.filters[filter], {}, {}, {}, options_.border};
  psfs_.sample(filter, channel, voxel, size[0]).convertTo(plan.psf, CV_32F);
  const filter::PsfUse use = filter::psf_use(plan.filter);
  if (!use.gain) {
    cv::max(plan.psf, 0, plan.psf);
    plan.psf.convertTo(plan.psf, CV_32F, 1 / cv::sum(plan.psf)[0]);
  }
  if (voxel.xy > 0 && voxel.z > 0) plan.flatness = voxel.xy / voxel.z;
  std::array<AxisDemand, 3> axes{};
  for (int axis = 0; axis < 3; ++axis) axes.at(axis) = demand_of(plan, axis, size.at(axis));
  // A twentieth more is for the spectra's extra columns and for small tables.
  const auto voxel_bytes = [&](bool has_margin) {
    return 4.2 * (use.volume_arrays + (has_margin ? use.margin_arrays : 0));
  };
  const double budget = 1e9 * options_.memory;
  const bool is_bare = plan.border == Border::wrap &&
                       static_cast<double>(voxels_in(size)) * voxel_bytes(false) <= budget;
  const Division division = divide(axes, budget, voxel_bytes(!is_bare));
  for (int axis = 0; axis < 3; ++axis) {
    plan.size.at(axis) = division.at(axis).read;
    plan.padded.at(axis) = division.at(axis).padded;
  }
  return last_.emplace(
      Step{key, division, plan, make_volume_backend(backend_, options_.device, plan)});
}

bool VolumeProcessor::run(const Step& step, BlockIo& io,
                          const std::function<bool(double)>& goes_on) {
  const std::optional<SampleSums> sums = io.start([&] { return goes_on(0); });
  if (!sums) return false;
  const std::vector<BlockPlace> places = places_of(step.division);
  const auto blocks = static_cast<int>(places.size());
  for (int index = 0; index < blocks; ++index) {
    io.load(places[index]);
    if (!step.backend->run(*sums, [&](double share) { return goes_on((index + share) / blocks); }))
      return false;
    io.store(places[index]);
    if (!goes_on((index + 1.0) / blocks)) return false;
  }
  return true;
}

}  // namespace fourcorner
