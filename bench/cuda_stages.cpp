// The CUDA back end's stages, each alone, on frames that are already on the device.

#include "device_timing.hpp"
#include "features/fast_detector.hpp"
#include "filter/executor.hpp"
#include "fourcorner/settings.hpp"
#include "inputs.hpp"

namespace fourcorner::bench {
namespace {

void pinned_upload(benchmark::State& state, const cv::Mat& image) {
  const gpu::Stream stream;
  const gpu::PinnedBuffer<std::byte> memory(image.total() * image.elemSize());
  const cv::Mat pinned(image.size(), image.type(), memory.data());
  image.copyTo(pinned);
  gpu::DeviceBuffer<std::byte> storage;
  time_on_device(state, stream, [&] { upload(pinned, storage, stream); });
}

void filter_stage(benchmark::State& state, const cv::Mat& image, const std::string& yaml) {
  const Options options = parse_options(yaml);
  const gpu::Stream stream;
  gpu::Executor executor(stream);
  filter::FrameFilter<gpu::Executor> stage(executor);
  gpu::DeviceBuffer<std::byte> storage[2];
  const algo::Image input = upload(image, storage[0], stream);
  const algo::Image output = upload(image, storage[1], stream);
  const gpu::DeviceBuffer<filter::ToneLog> tones(1);
  time_on_device(state, stream, [&] { stage.apply(options, input, output, tones.data()); });
}

void fast_stage(benchmark::State& state, const cv::Mat& image) {
  const gpu::Stream stream;
  gpu::DeviceBuffer<std::byte> storage;
  const auto grey = upload(image, storage, stream).channel(0).as<std::uint8_t>();
  const algo::FastRule rule;
  const gpu::DeviceBuffer<algo::Corner> corners(gpu::FastDetector::max_corners(grey.size, rule));
  const gpu::DeviceBuffer<std::uint32_t> count(1);
  gpu::FastDetector detector;
  time_on_device(state, stream,
                 [&] { detector.detect(grey, rule, corners.data(), count.data(), stream); });
}

[[maybe_unused]] const bool registered = [] {
  for (const NamedSize& frame : frame_sizes) {
    const std::string suffix = "/" + frame.name + "/cuda";
    add("upload/grey" + suffix, [=](auto& state) {
      pinned_upload(state, sparse(frame.size));
    })->UseManualTime();
    add("upload/bgr" + suffix, [=](auto& state) {
      pinned_upload(state, sparse_bgr(frame.size));
    })->UseManualTime();
    add("filter" + suffix, [=](auto& state) {
      filter_stage(state, sparse(frame.size), "filters: lowpass");
    })->UseManualTime();
    for (const NamedInput& input : corner_inputs) {
      add("fast/" + input.name + suffix, [=](auto& state) {
        fast_stage(state, input.make(frame.size));
      })->UseManualTime();
    }
  }
  for (const NamedFilter& each : every_filter()) {
    add("each/" + each.name + "/cuda", [=](auto& state) {
      filter_stage(state, interfered(), each.yaml);
    })->UseManualTime();
  }
  return true;
}();

}  // namespace
}  // namespace fourcorner::bench
