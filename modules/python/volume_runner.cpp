#include "python/volume_runner.hpp"

#include <atomic>

#include "core/frame_rules.hpp"
#include "core/stop_scope.hpp"
#include "python/interruptible.hpp"

namespace fourcorner::python {

nb::object VolumeRunner::run(const Array& array, std::uintptr_t stream, nb::handle allocate,
                             const nb::callable& on_progress) {
  const cv::Mat volume = volume_of(array);
  const Shape shape{array.shape(0), array.shape(1), array.shape(2)};
  const std::optional<int> device = device_of(array);
  const int depth = recipe_.filtered_type(volume.type(), true);
  const Array target = device ? allocate_filtered(allocate, shape, volume.type(), depth) : Array();
  std::atomic<double> share = 0;
  cv::Mat filtered;
  const auto work = [&] {
    ArrayFilter* filter = nullptr;
    try {
      filter = &filter_.get_or_make(recipe_.options, recipe_.images);
    } catch (const DeviceError& error) {
      throw UsageError(error.what());
    }
    recipe_.check_device(device, filter->backend(), filter->fallback_reason());
    const VolumeRequest request{.on_progress = [&](double done) { share = done; },
                                .stop = StopScope::token()};
    if (device) {
      filter->apply({{volume.size[0], volume.size[1], volume.size[2]},
                     volume.data,
                     volume.depth(),
                     const_cast<void*>(target.data()),
                     depth,
                     stream_at(stream)},
                    request);
    } else {
      filtered = filter->apply(volume, request);
    }
  };
  try {
    run_interruptibly(work, [&] { on_progress(share.load()); });
  } catch (const std::exception&) {
    filter_.reset();
    throw;
  }
  on_progress(1.0);
  return device ? nb::none() : to_numpy(filtered, shape);
}

}  // namespace fourcorner::python
