#include "algo/fft_size.hpp"
#include "cuda/backend.hpp"
#include "cuda/filter/block_io.hpp"
#include "cuda/filter/depth_pass.cuh"
#include "cuda/filter/executor.cuh"
#include "cuda/runtime/scopes.hpp"
#include "filter/volume_filter.hpp"

namespace fourcorner::gpu {

void multiply(Executor& executor, algo::Grid<Bin> bins, const Bin* table, filter::VolumeGain gain) {
  executor.for_each(bins.size, [=] __device__(int x, int y) {
    Bin& bin = bins(x, y);
    bin = bin * gain(table[&bin - bins.data]);
  });
}

/// cuFFT transforms the planes, and `depth_pass` the rest. A depth that it does not take goes to
/// cuFFT as well.
class VolumeConvolver {
 public:
  VolumeConvolver(Executor& executor, Lengths size, float* psf) : executor_(executor), size_(size) {
    if (has_own_pass_) plan_depth();
    forward_.lend(work_area_.data());
    inverse_.lend(work_area_.data());
    forward_.execute(psf, table_.data());
    if (has_own_pass_) pass(table_.data(), nullptr, {});
  }

  void apply(float* in, float* out, filter::VolumeGain gain) {
    forward_.execute(in, bins_.data());
    if (has_own_pass_) {
      pass(bins_.data(), table_.data(), gain);
    } else {
      multiply(executor_, {bins_.data(), {size_[2] / 2 + 1, size_[1] * size_[0]}}, table_.data(),
               gain);
    }
    inverse_.execute(bins_.data(), out);
  }

 private:
  FftShape shape(FftKind kind) const {
    if (has_own_pass_ || size_[0] == 1) return {kind, false, {size_[1], size_[2]}, size_[0]};
    return {kind, false, {size_[0], size_[1], size_[2]}};
  }

  void plan_depth() {
    roots_ = executor_.upload(roots_of_unity(size_[0]));
    stages_ = {size_[0], 0, {}, roots_.data()};
    int left = size_[0];
    for (const int radix : {7, 5, 3, 8, 4, 2}) {
      // Two fours keep more loads in flight than an eight and a two.
      for (; left % radix == 0 && (radix != 8 || left != 16); left /= radix)
        stages_.radices[stages_.count++] = radix;
    }
    FOURCORNER_CHECK(cudaFuncSetAttribute(depth_pass::run,
                                          cudaFuncAttributeMaxDynamicSharedMemorySize,
                                          depth_pass::max_depth * depth_pass::width * sizeof(Bin)));
  }

  void pass(Bin* bins, Bin* table, filter::VolumeGain gain) const {
    using depth_pass::width;
    depth_pass::run<<<algo::ceil_div<std::size_t>(columns_, width), dim3(width, depth_pass::teams),
                      size_[0] * width * sizeof(Bin), executor_.stream().get()>>>(
        stages_, bins, table, columns_, gain);
    FOURCORNER_CHECK(cudaGetLastError());
  }

  Executor& executor_;
  Lengths size_;
  std::size_t columns_ = std::size_t{1} * size_[1] * (size_[2] / 2 + 1);
  bool has_own_pass_ = size_[0] > 1 &&
                       size_[0] <= depth_pass::max_depth&& algo::is_smooth(size_[0]);
  CufftPlan forward_{shape(FftKind::real_to_complex), executor_.stream(), WorkArea::lent};
  CufftPlan inverse_{shape(FftKind::complex_to_real), executor_.stream(), WorkArea::lent};
  DeviceBuffer<std::byte> work_area_{
      std::max({forward_.work_bytes(), inverse_.work_bytes(), sizeof(Bin)})};
  DeviceBuffer<Bin> bins_{columns_ * size_[0]};
  DeviceBuffer<Bin> table_{columns_ * size_[0]};
  DeviceBuffer<Bin> roots_;
  depth_pass::Stages stages_{};
};

namespace {

class CudaVolumes : public VolumeBackend {
 public:
  CudaVolumes(int device, const BlockPlan& plan) : device_(device), filter_(executor_, plan) {}

  void put(int plane, const cv::Mat1f& rows) override {
    const DeviceScope scope(device_);
    filter_.put(plane, rows);
  }
  bool run(const SampleSums& sums, const std::function<bool(double)>& goes_on) override {
    const DeviceScope scope(device_);
    return filter_.run(sums, goes_on);
  }
  void get(int plane, int top, cv::Mat1f& rows) override {
    const DeviceScope scope(device_);
    filter_.get(plane, top, rows);
  }
  std::unique_ptr<BlockIo> open(const DeviceVolume& volume, const VolumeScope& scope) override {
    return make_block_io({device_, executor_, filter_.plan(), filter_.observed(), filter_.result()},
                         volume, scope);
  }

 private:
  int device_;
  Stream stream_;
  Executor executor_{stream_};
  filter::VolumeFilter<Executor> filter_;
};

}  // namespace

std::shared_ptr<VolumeBackend> make_volume_backend(int device, const BlockPlan& plan) {
  return std::make_shared<OnDevice<CudaVolumes>>(device, plan);
}

}  // namespace fourcorner::gpu
