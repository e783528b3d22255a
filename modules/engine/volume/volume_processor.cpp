#include "engine/volume/volume_processor.hpp"

#include <opencv2/core.hpp>

#include "core/frame_rules.hpp"
#include "core/protection.hpp"
#include "engine/backends.hpp"
#include "engine/exposure.hpp"
#include "engine/volume/block_io.hpp"
#include "engine/zero_padding.hpp"

namespace fourcorner {
namespace {

/// How a PSF lies along one axis.
struct Spread {
  Spread(const cv::Mat1f& psf, int axis) : reach(psf.size[axis] / 2) {
    std::vector<double> sums(psf.size[axis]);
    std::vector<float> peaks(sums.size());
    for (Lengths at{}; at[0] < psf.size[0]; ++at[0]) {
      for (at[1] = 0; at[1] < psf.size[1]; ++at[1]) {
        for (at[2] = 0; at[2] < psf.size[2]; ++at[2]) {
          const float value = std::abs(psf(at[0], at[1], at[2]));
          sums[at[axis]] += value;
          peaks[at[axis]] = std::max(peaks[at[axis]], value);
        }
      }
    }
    const double peak = std::ranges::max(peaks);
    double squares = 0;
    for (int i = 0; i < psf.size[axis]; ++i) {
      squares += sums[i] * (i - reach) * (i - reach);
      if (peaks[i] > peak / 1000) core = std::max(core, std::abs(i - reach));
    }
    deviation = std::sqrt(squares);
  }

  /// How far a deconvolution feels a block's edge. Haze is so smooth that the margin stands in for
  /// it.
  int overlap() const {
    return reach == 0 ? 0 : std::min(std::max(reach, cvCeil(7 * deviation)), 4 * core) + 4;
  }
  /// A PSF's whole length, or half of it if the rest is haze.
  int margin() const { return std::clamp(6 * core, reach, 2 * reach); }

  int reach;
  int core = 0;  ///< Beyond this, there is only haze.
  double deviation;
};

double focused_share(const cv::Mat1f& psf) {
  return cv::norm(psf, cv::NORM_L1, psf > cv::norm(psf, cv::NORM_INF) / 10);
}

AxisDemand demand_of(const BlockPlan& plan, int axis, int length) {
  const int reaches = filter::psf_use(plan.filter).spreads;
  const Spread spread(plan.psf, axis);
  const bool wraps = plan.border == Border::wrap;
  if (reaches == 0) return {length, spread.reach, 2 * spread.reach, wraps};
  // Undoing a blur reaches further than the blur did, but the margin is a guess in any case.
  return {length, reaches * spread.overlap(),
          std::min(reaches * spread.margin(), std::max(reaches * length, 32)), wraps};
}

void restore_protected(const std::vector<Stroke>& strokes, const Planes& in, Planes& out) {
  const cv::Range rows(0, in.size[1]);
  const cv::Mat1b mask = protected_pixels(strokes, {in.size[2], in.size[1]});
  for (int z = 0; z < in.size[0]; ++z) {
    cv::Mat plane = out.read(z, rows).clone();
    in_depth(in.read(z, rows), out.sample_depth).copyTo(plane, mask);
    out.write(z, 0, plane);
  }
}

class PlanesOnDevice final : public Planes {
 public:
  PlanesOnDevice(int device, const DeviceVolume& volume)
      : Planes(volume.size, volume.in_depth), device_(device), volume_(volume) {}

  cv::Mat read(int plane, cv::Range rows) const override {
    const std::size_t row = std::size_t{1} * plane * size[1] + rows.start;
    const auto* const start = static_cast<const std::byte*>(volume_.in);
    return host_pixels(device_,
                       {.device_image = {.data = start + row * size[2] * CV_ELEM_SIZE(sample_depth),
                                         .size = {size[2], rows.size()},
                                         .type = sample_depth,
                                         .stream = volume_.stream}});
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
  const VolumeScope scope = scope_for(*planes, task.info, task.whole);
  for (std::size_t done = 0; done < own.size(); ++done) {
    const Step& step = step_for(own[done], task, *planes, scope);
    const auto result = task.make_planes(size, done + 1 == own.size() ? task.result_depth : CV_32F);
    const auto goes_on = [&](double share) {
      return task.goes_on((static_cast<double>(done) + share) / static_cast<double>(own.size()));
    };
    if (!run(step, *open(step, *planes, *result, scope), task.whole, goes_on)) return nullptr;
    planes = result;
  }
  if (!own.empty() && !options_.protect.empty())
    restore_protected(options_.protect, *task.planes, *planes);
  return planes;
}

bool VolumeProcessor::process(const DeviceVolume& volume,
                              const std::function<bool(double)>& goes_on) {
  const std::vector<int> own = filters_for(0);
  if (own.size() != 1) throw InputError("a volume on a GPU takes exactly one filter");
  if (!options_.protect.empty()) throw InputError("protect needs a volume in the host's memory");
  const PlanesOnDevice planes(options_.device, volume);
  const VolumeScope scope = scope_for(planes, {}, nullptr);
  const Step& step = step_for(own.front(), {}, planes, scope);
  const std::unique_ptr<BlockIo> io = step.backend->open(volume, scope);
  if (!io) throw InputError("a volume in device memory needs the CUDA back end");
  return run(step, *io, nullptr, goes_on);
}

Division VolumeProcessor::division_of(Lengths size, const ImageInfo& info) const {
  return plan_step(filters_.start, psf::Instrument::of(options_, info), size, size[0]).division;
}

VolumeProcessor::Whole VolumeProcessor::measure(const Planes& volume, const ImageInfo& info) const {
  const VolumeScope scope = scope_for(volume, info, nullptr);
  Whole whole{volume.size[0], scope.no_data, {}, {}};
  // Compressed planes come in slabs, so one pass serves both the sums and the exposure.
  int next = 0;
  cv::Mat last;
  const auto read_up_to = [&](int z) {
    for (; next <= z; ++next) {
      last = volume.read(next, {0, volume.size[1]});
      add_plane(last, scope, whole.sums);
    }
    return last;
  };
  if (filter::needs_exposure(options_.filters[filters_.start]))
    whole.exposure = measure_exposure(whole.planes, read_up_to, scope, info.place.channel);
  read_up_to(whole.planes - 1);
  return whole;
}

std::vector<int> VolumeProcessor::filters_for(int channel) const {
  std::vector<int> own;
  for (int i = filters_.start; i < filters_.end; ++i) {
    if (psf::applies_to(options_.filters[i], channel)) own.push_back(i);
  }
  return own;
}

VolumeScope VolumeProcessor::scope_for(const Planes& planes, const ImageInfo& info,
                                       const Whole* whole) const {
  const cv::Size size(planes.size[2], planes.size[1]);
  check_region(options_.region, size);
  VolumeScope scope{region_in(options_.region, size), options_.missing.rule != MissingRule::none,
                    whole != nullptr ? whole->no_data : no_data_of(options_.missing, info),
                    options_.missing.rule == MissingRule::automatic};
  if (whole == nullptr && scope.has_fill_holes && std::isnan(scope.no_data) &&
      has_zero_padding(planes))
    scope.no_data = 0;
  return scope;
}

const VolumeProcessor::Step& VolumeProcessor::step_for(int filter, const Task& task,
                                                       const Planes& planes,
                                                       const VolumeScope& scope) {
  const ImageInfo& info = task.info;
  const Lengths size{planes.size[0], scope.region.height, scope.region.width};
  psf::Instrument instrument = psf::Instrument::of(options_, info);
  if (!psfs_.depends_on_frame()) instrument.channel = 0;
  const int depth = task.whole != nullptr ? task.whole->planes : size[0];
  if (!last_ || last_->key != std::tuple(filter, instrument, size, depth)) {
    last_.reset();
    last_ = plan_step(filter, instrument, size, depth);
  }
  Step& step = *last_;
  Filter own = options_.filters[filter];
  if (filter::needs_exposure(own)) {
    const auto plane = [&](int z) { return planes.read(z, {0, planes.size[1]}); };
    filter::Exposure exposure = task.whole != nullptr ? task.whole->exposure
                                : task.picture.empty()
                                    ? measure_exposure(size[0], plane, scope, info.place.channel)
                                    : measure_exposure(task.picture, scope, info.place.channel);
    if (depth > 1) exposure.focused = focused_share(step.plan.psf);
    const Finding chosen = filter::descriptor_of(own).expose(own, exposure);
    if (task.findings != nullptr) task.findings->push_back(chosen);
  }
  if (!step.backend || step.plan.filter != own) {
    step.backend.reset();
    step.plan.filter = own;
    step.backend = make_volume_backend(backend_, options_.device, step.plan);
  }
  return step;
}

VolumeProcessor::Step VolumeProcessor::plan_step(int filter, const psf::Instrument& instrument,
                                                 Lengths size, int planes) const {
  const VoxelSize voxel = instrument.voxel;
  BlockPlan plan{options_.filters[filter], {}, {}, {}, options_.border};
  psfs_.sample(filter, instrument, planes).convertTo(plan.psf, CV_32F);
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
  const auto divide_for = [&](double gigabytes) {
    const bool is_bare =
        plan.border == Border::wrap &&
        static_cast<double>(voxels_in(size)) * voxel_bytes(false) <= 1e9 * gigabytes;
    return divide(axes, 1e9 * gigabytes, voxel_bytes(!is_bare));
  };
  Division division = divide_for(options_.memory);
  const double gigabytes = std::min(options_.memory, room_on(backend_, options_.device));
  try {
    division = divide_for(gigabytes);
  } catch (const InputError&) {
    throw DeviceError(
        Diagnostic{codes::gpu_memory, "the GPU has too little free memory for the smallest block"});
  }
  for (int axis = 0; axis < 3; ++axis) {
    plan.size.at(axis) = division.at(axis).read;
    plan.padded.at(axis) = division.at(axis).padded;
  }
  const double spare =
      1e9 * gigabytes - static_cast<double>(voxels_in(plan.padded)) * voxel_bytes(true);
  return {{filter, instrument, size, planes},
          division,
          plan,
          places_of(division).size() == 1 ? spare : 0,
          nullptr};
}

/// Where a GPU has room for the samples too, it converts and sums them in a fraction of the time.
std::unique_ptr<BlockIo> VolumeProcessor::open(const Step& step, const Planes& in, Planes& out,
                                               const VolumeScope& scope) {
  const std::size_t bytes =
      voxels_in(in.size) * (CV_ELEM_SIZE(in.sample_depth) + CV_ELEM_SIZE(out.sample_depth));
  if (static_cast<double>(bytes) <= step.spare_bytes) {
    if (std::unique_ptr<BlockIo> whole = step.backend->open(in, out, scope)) return whole;
  }
  return std::make_unique<HostBlockIo>(in, out, scope, step.plan, *step.backend,
                                       step.division[2].count == 1);
}

bool VolumeProcessor::run(const Step& step, BlockIo& io, const Whole* whole,
                          const std::function<bool(double)>& goes_on) {
  const std::optional<SampleSums> sums = io.start([&] { return goes_on(0); });
  if (!sums) return false;
  const std::vector<BlockPlace> places = places_of(step.division);
  const auto blocks = static_cast<int>(places.size());
  for (int index = 0; index < blocks; ++index) {
    io.load(places[index]);
    if (!step.backend->run(whole != nullptr ? whole->sums : *sums,
                           [&](double share) { return goes_on((index + share) / blocks); }))
      return false;
    io.store(places[index]);
    if (!goes_on((index + 1.0) / blocks)) return false;
  }
  return true;
}

}  // namespace fourcorner
