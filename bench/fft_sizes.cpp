// The effect of a transform's size, on bare plans.

#include "algo/fft_size.hpp"
#include "engine/backends.hpp"
#include "inputs.hpp"

#ifdef FOURCORNER_HAS_CUDA
#include "cuda/fft/cufft_plan.hpp"
#include "device_timing.hpp"
#endif

namespace fourcorner::bench {
namespace {

using Transforms = std::vector<FftOptions>;

void on_cpu(benchmark::State& state, Transforms transforms) {
  std::vector<std::unique_ptr<FftBackend>> backends;
  for (FftOptions& each : transforms) {
    each.backend = BackendChoice::cpu;
    backends.push_back(choose_fft_backend(each));
  }
  const cv::Mat values = random_floats(fft_buffer_bytes(transforms.front()));
  while (state.KeepRunning()) {
    state.PauseTiming();
    for (const auto& backend : backends)
      std::memcpy(backend->input(), values.data, values.total() * sizeof(float));
    state.ResumeTiming();
    for (const auto& backend : backends) backend->run();
  }
}

#ifdef FOURCORNER_HAS_CUDA
void on_cuda(benchmark::State& state, const Transforms& transforms) {
  const gpu::Stream stream;
  gpu::DeviceBuffer<std::byte> buffers[3];
  for (auto& buffer : buffers)
    upload(random_floats(fft_buffer_bytes(transforms.front())), buffer, stream);
  std::vector<std::unique_ptr<gpu::CufftPlan>> plans;
  for (const FftOptions& each : transforms) {
    plans.push_back(std::make_unique<gpu::CufftPlan>(
        gpu::FftShape{each.kind, false, {each.shape.begin(), each.shape.end()}, each.batch},
        stream));
  }
  time_on_device(state, stream, [&] {
    for (std::size_t i = 0; i < plans.size(); ++i)
      plans[i]->execute(buffers[i].data(), buffers[i + 1].data());
  });
}
#endif

void add_both(const std::string& name, const Transforms& transforms) {
  add(name + "/cpu", [=](auto& state) { on_cpu(state, transforms); })->UseRealTime();
#ifdef FOURCORNER_HAS_CUDA
  add(name + "/cuda", [=](auto& state) { on_cuda(state, transforms); })->UseManualTime();
#endif
}

[[maybe_unused]] const bool registered = [] {
  for (const int length : {428, 432, 512}) {
    add_both("fft/rows/" + std::to_string(length), {{FftKind::forward, {length}, 16384}});
  }
  for (const cv::Size size : {cv::Size(1920, 1080),
                              {1921, 1081},
                              {1944, 1120},
                              {2000, 1152},
                              {2048, 1152},
                              {2048, 1280},
                              {2048, 2048},
                              {3840, 2160},
                              {4096, 2304}}) {
    add_both(cv::format("fft/pair/%dx%d", size.width, size.height),
             {{FftKind::real_to_complex, {size.height, size.width}},
              {FftKind::complex_to_real, {size.height, size.width}}});
  }
  // What the choice of padded sizes rests on: the filter's own transform, at each smooth length.
  for (int length = 1024; length <= 2560; length += 32) {
    if (!algo::is_smooth(length)) continue;
    add_both(cv::format("fft/width/%d", length), {{FftKind::forward, {1152, length / 2}}});
    add_both(cv::format("fft/height/%d", length), {{FftKind::forward, {length, 1024}}});
  }
  return true;
}();

}  // namespace
}  // namespace fourcorner::bench
