// The CUDA back end's filters and detectors, each alone, on frames that are already on the device.

#include "cuda/features/feature_finder.hpp"
#include "cuda/filter/executor.hpp"
#include "device_timing.hpp"
#include "filter/report.hpp"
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

void filtering(benchmark::State& state, const cv::Mat& image, const NamedFilter& named) {
  const Options options = named.options_for(image);
  const gpu::Stream stream;
  gpu::Executor executor(stream);
  filter::FrameFilter<gpu::Executor> filter(executor);
  gpu::DeviceBuffer<std::byte> storage[2];
  const algo::Image input = upload(image, storage[0], stream);
  const algo::Image output = upload(image, storage[1], stream);
  const gpu::DeviceBuffer<filter::FilterLog> log(1);
  const gpu::DeviceBuffer<filter::LogEntry> entries(
      1 + filter::log_capacity(options, input.size, input.channels));
  filter::Surroundings around;
  around.entries = entries.data();
  time_on_device(state, stream,
                 [&] { filter.apply(options, {}, input, output, log.data(), around); });
}

void finding(benchmark::State& state, const cv::Mat& image, const std::string& yaml) {
  const gpu::Stream stream;
  gpu::DeviceBuffer<std::byte> storage;
  const auto grey = upload(image, storage, stream).channel(0).as<std::uint8_t>();
  const FeatureOptions features = parse_options(yaml).features;
  gpu::FeatureFinder finder(stream);
  gpu::FeatureLists lists;
  time_on_device(state, stream, [&] { finder.find(grey, {}, features, lists); });
}

void matching(benchmark::State& state) {
  const gpu::Stream stream;
  gpu::Executor executor(stream);
  gpu::DeviceBuffer<std::byte> storage[2];
  const auto count = executor.upload(std::vector<std::uint32_t>{descriptor_count});
  const auto list = [&](int side) {
    return gpu::DescriptorList{
        static_cast<algo::Descriptor*>(upload(random_descriptors(), storage[side], stream).data),
        count.data(), descriptor_count};
  };
  const gpu::DescriptorList queries = list(0);
  const gpu::DescriptorList others = list(1);
  const gpu::DeviceBuffer<algo::NearestTwo> scratch(2 * descriptor_count);
  const gpu::DeviceBuffer<algo::MatchKey> matches(descriptor_count);
  time_on_device(state, stream, [&] {
    gpu::match_descriptors(queries, others, {true, 0.8}, scratch.data(), matches.data(), stream);
  });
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
      filtering(state, sparse(frame.size), {"", "filters: lowpass"});
    })->UseManualTime();
    add("filter/bgr" + suffix, [=](auto& state) {
      filtering(state, sparse_bgr(frame.size), {"", "filters: lowpass"});
    })->UseManualTime();
    for (const NamedInput& input : corner_inputs) {
      add("fast/" + input.name + suffix, [=](auto& state) {
        finding(state, input.make(frame.size), "");
      })->UseManualTime();
      add("orb/" + input.name + suffix, [=](auto& state) {
        finding(state, input.make(frame.size), "features: {detector: orb}");
      })->UseManualTime();
    }
    for (const NamedFilter& each : every_filter()) {
      add("each/" + each.name + suffix, [=](auto& state) {
        filtering(state, each.make_input(frame.size), each);
      })->UseManualTime();
    }
  }
  add("match/cuda", matching)->UseManualTime();
  return true;
}();

}  // namespace
}  // namespace fourcorner::bench
