// nvJPEG alone, from files in memory to pixels on the device: the limit for a folder of JPEGs.

#include <atomic>
#include <opencv2/imgcodecs.hpp>
#include <thread>

#include "cuda/decode/jpeg.hpp"
#include "cuda/runtime/buffer.hpp"
#include "inputs.hpp"

namespace fourcorner::bench {
namespace {

constexpr int readers = 32;
constexpr int files_per_reader = 32;

void decode(benchmark::State& state, const cv::Mat& image) {
  std::vector<std::uint8_t> file;
  cv::imencode(".jpg", image, file, {cv::IMWRITE_JPEG_QUALITY, 90});
  const std::size_t bytes = image.total() * image.elemSize();
  const gpu::DeviceBuffer<std::uint8_t> pixels(readers * bytes);
  const auto decoder = gpu::make_jpeg_decoder(gpu::JpegEngine::best);
  if (!decoder) throw std::runtime_error("nvJPEG is not installed");

  std::atomic<bool> failed = false;
  const auto read = [&](int reader) {
    const gpu::JpegJob job{{reinterpret_cast<const char*>(file.data()), file.size()},
                           pixels.data() + reader * bytes,
                           image.step,
                           image.channels()};
    for (int i = 0; i < files_per_reader; ++i) {
      if (!decoder->decode(job)) failed = true;
    }
  };
  const auto read_all = [&] {
    std::array<std::jthread, readers> threads;
    for (int reader = 0; reader < readers; ++reader) threads[reader] = std::jthread(read, reader);
  };
  read_all();
  while (state.KeepRunningBatch(readers * files_per_reader)) read_all();
  if (failed) throw std::runtime_error("nvJPEG refused the file");
  state.counters["frames"] =
      benchmark::Counter(static_cast<double>(state.iterations()), benchmark::Counter::kIsRate);
}

[[maybe_unused]] const bool registered = [] {
  for (const NamedSize& frame : frame_sizes) {
    add("nvjpeg/" + frame.name, [=](auto& state) { decode(state, sparse_bgr(frame.size)); })
        ->UseRealTime()
        ->Iterations(2 * readers * files_per_reader);
  }
  return true;
}();

}  // namespace
}  // namespace fourcorner::bench
