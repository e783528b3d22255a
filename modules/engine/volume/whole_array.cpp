#include "engine/volume/whole_array.hpp"

#include "core/frame_rules.hpp"
#include "engine/backends.hpp"
#include "engine/traits.hpp"
#include "engine/volume/volume_processor.hpp"

namespace fourcorner {
namespace {

std::function<bool(double)> listener_for(const VolumeRequest& request) {
  return [&request](double share) {
    if (request.on_progress) request.on_progress(share);
    return !request.stop.stop_requested();
  };
}

}  // namespace

ArrayFilter::ArrayFilter(const Options& options, const NamedImages& images) : options_(options) {
  validate(options);
  options_.output.depth = depth_for_stills(options, true);
  const auto count = static_cast<int>(options.filters.size());
  for (int i = 0; i < count; ++i) {
    if (filter::psf_use(options.filters[i]).psf == nullptr)
      throw SettingsError("filters." + std::to_string(i),
                          "a volume takes only filters that have a PSF, such as richardson_lucy");
  }
  const ChosenBackend chosen = choose_backend(options);
  backend_ = chosen.backend->kind();
  fallback_reason_ = chosen.fallback_reason;
  processor_ = std::make_shared<VolumeProcessor>(options, psf::Library(options.filters, images),
                                                 cv::Range(0, count), backend_);
}

cv::Mat ArrayFilter::apply(const cv::Mat& volume, const VolumeRequest& request) {
  if (volume.dims != 3 || volume.channels() != 1 || volume.empty())
    throw InputError("a volume must have three dimensions and one channel");
  const auto given = std::make_shared<PlanesInMemory>(volume);
  check_frame({.image = given->read(0, {0, volume.size[1]})});
  const int depth = CV_MAT_DEPTH(filtered_type(volume.type(), options_));
  const std::shared_ptr<Planes> result =
      processor_->process({given,
                           depth,
                           {.place = {.channel = request.channel}},
                           [](Lengths size, int type) {
                             return std::make_shared<PlanesInMemory>(cv::Mat(3, size.data(), type));
                           },
                           listener_for(request)});
  if (result != given)
    return result ? std::static_pointer_cast<PlanesInMemory>(result)->array : cv::Mat();
  cv::Mat copy;
  volume.convertTo(copy, depth);
  return copy;
}

void ArrayFilter::apply(const DeviceVolume& volume, const VolumeRequest& request) {
  processor_->process(volume, listener_for(request));
}

}  // namespace fourcorner
