#include "python/volume_runner.hpp"

#include <atomic>

#include "core/stop_scope.hpp"
#include "python/interruptible.hpp"

namespace fourcorner::python {

nb::object VolumeRunner::run(const Array& array, const nb::callable& on_progress) {
  const cv::Mat volume = volume_of(array);
  std::atomic<double> share = 0;
  cv::Mat filtered;
  const auto work = [&] {
    ArrayFilter* filter = nullptr;
    try {
      filter = &filter_.get_or_make(recipe_.options, recipe_.images);
    } catch (const DeviceError& error) {
      throw UsageError(error.what());
    }
    filtered = filter->apply(
        volume, {.on_progress = [&](double done) { share = done; }, .stop = StopScope::token()});
  };
  try {
    run_interruptibly(work, [&] { on_progress(share.load()); });
  } catch (const std::exception&) {
    filter_.reset();
    throw;
  }
  on_progress(1.0);
  return to_numpy(filtered, {array.shape(0), array.shape(1), array.shape(2)});
}

}  // namespace fourcorner::python
