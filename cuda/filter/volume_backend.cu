#include "algo/fft_size.hpp"
#include "algo/mat_view.hpp"
#include "core/planes.hpp"
#include "cuda/backend.hpp"
#include "cuda/filter/block_io.hpp"
#include "cuda/filter/depth_pass.cuh"
#include "cuda/filter/executor.cuh"
#include "cuda/runtime/scopes.hpp"
#include "cuda/runtime/transfer.hpp"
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

std::size_t plane_bytes(const Planes& planes) {
  return std::size_t{1} * planes.size[1] * planes.size[2] * CV_ELEM_SIZE(planes.sample_depth);
}

/// Brings the result to the host once the only block is stored.
class DownloadingIo : public BlockIo {
 public:
  DownloadingIo(int device, std::unique_ptr<BlockIo> inner, const std::byte* result, Planes& out,
                const Stream& stream)
      : device_(device), inner_(std::move(inner)), result_(result), out_(out), stream_(stream) {}

  std::optional<SampleSums> start(const std::function<bool()>& goes_on) override {
    return inner_->start(goes_on);
  }
  void load(const BlockPlace& place) override { inner_->load(place); }
  void store(const BlockPlace& place) override {
    inner_->store(place);
    const DeviceScope scope(device_);
    for (int z = 0; z < out_.size[0]; ++z) {
      const cv::Mat plane = out_.room_for(z);
      stream_.copy(result_ + z * plane_bytes(out_), plane.data, plane_bytes(out_));
      stream_.synchronize();
      out_.write(z, 0, plane);
    }
  }

 private:
  int device_;
  std::unique_ptr<BlockIo> inner_;
  const std::byte* result_;
  Planes& out_;
  const Stream& stream_;
};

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
  std::unique_ptr<BlockIo> open(const Planes& in, Planes& out, const VolumeScope& scope) override {
    const DeviceScope device(device_);
    in_.reserve(in.size[0] * plane_bytes(in));
    out_.reserve(out.size[0] * plane_bytes(out));
    for (int z = 0; z < in.size[0]; ++z) {
      const cv::Mat plane = in.read(z, {0, in.size[1]});
      copy_image(
          algo::view_of(plane),
          algo::view_of(cv::Mat(plane.size(), plane.type(), in_.data() + z * plane_bytes(in))),
          stream_);
    }
    const DeviceVolume copy{in.size,     in_.data(),       in.sample_depth,
                            out_.data(), out.sample_depth, stream_.get()};
    return std::make_unique<DownloadingIo>(device_, open(copy, scope), out_.data(), out, stream_);
  }

 private:
  int device_;
  Stream stream_;
  Executor executor_{stream_};
  filter::VolumeFilter<Executor> filter_;
  DeviceBuffer<std::byte> in_;
  DeviceBuffer<std::byte> out_;
};

}  // namespace

std::shared_ptr<VolumeBackend> make_volume_backend(int device, const BlockPlan& plan) {
  return std::make_shared<OnDevice<CudaVolumes>>(device, plan);
}

}  // namespace fourcorner::gpu
