// Twenty iterations of Richardson-Lucy on a volume that is on the device, and their bare
// transforms.

#include "cuda/backend.hpp"
#include "cuda/fft/cufft_plan.hpp"
#include "cuda/runtime/buffer.hpp"
#include "inputs.hpp"

namespace fourcorner::bench {
namespace {

constexpr int iterations = 20;

void deconvolving(benchmark::State& state, Lengths size) {
  cv::Mat1f psf(3, cv::Vec3i(31, 63, 63).val);
  cv::randu(psf, 0, 2.0 / static_cast<double>(psf.total()));
  const auto backend = gpu::make_volume_backend(
      0, {RichardsonLucy{.iterations = iterations}, psf, size, size, Border::wrap});
  cv::Mat1f plane(size[1], size[2]);
  cv::randu(plane, 1, 100);
  for (int z = 0; z < size[0]; ++z) backend->put(z, plane);
  while (state.KeepRunning()) backend->run({.high = 100}, [](double /*share*/) { return true; });
}

void transforming(benchmark::State& state, Lengths size) {
  const gpu::Stream stream;
  const gpu::CufftPlan forward({FftKind::real_to_complex, false, {size[0], size[1], size[2]}},
                               stream);
  const gpu::CufftPlan inverse({FftKind::complex_to_real, false, {size[0], size[1], size[2]}},
                               stream);
  const gpu::DeviceBuffer<float> values(voxels_in(size));
  const gpu::DeviceBuffer<float> bins(voxels_in({size[0], size[1], size[2] + 2}));
  FOURCORNER_CHECK(cudaMemsetAsync(values.data(), 0, values.size() * sizeof(float), stream.get()));
  while (state.KeepRunning()) {
    for (int pair = 0; pair < 2 * iterations; ++pair) {
      forward.execute(values.data(), bins.data());
      inverse.execute(bins.data(), values.data());
    }
    stream.synchronize();
  }
}

[[maybe_unused]] const bool registered = [] {
  for (const Lengths size : {Lengths{64, 512, 512}, Lengths{128, 1024, 1024}}) {
    const std::string name = cv::format("volume/%dx%dx%d/", size[0], size[1], size[2]);
    add(name + "cuda", [=](auto& state) { deconvolving(state, size); })->UseRealTime();
    add(name + "cufft", [=](auto& state) { transforming(state, size); })->UseRealTime();
  }
  return true;
}();

}  // namespace
}  // namespace fourcorner::bench
