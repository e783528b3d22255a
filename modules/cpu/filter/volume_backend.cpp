#include "cpu/backend.hpp"
#include "cpu/filter/executor.hpp"
#include "filter/volume_filter.hpp"

namespace fourcorner::cpu {

/// Each thread transforms whole planes. Then it takes strips through the depth, and there and back
/// while they are in its cache.
class VolumeConvolver {
 public:
  VolumeConvolver(Executor& executor, Lengths size, float* psf)
      : size_(size),
        columns_(algo::half_spectrum(plane_).area()),
        bins_(columns_ * size[0]),
        table_(algo::round_up<std::size_t>(columns_, strip) * size[0]),
        lines_(2 * strip_length_ * threads_),
        forward_(FftKind::forward, {size[0]}, strip, lines_.data(), lines_.data() + strip_length_),
        inverse_(FftKind::inverse, {size[0]}, strip, lines_.data(), lines_.data() + strip_length_) {
    for (int i = 0; i < std::min(threads_, size[0]); ++i) planes_.emplace_back(executor, plane_);
    for_each_strip(psf, [&](std::size_t first, Bin* spectra, Bin* /*spare*/) {
      std::copy_n(spectra, strip_length_, table_.data() + first * size_[0]);
    });
  }

  void apply(float* in, float* out, filter::VolumeGain gain) {
    for_each_strip(in, [&](std::size_t first, Bin* spectra, Bin* lines) {
      const Bin* const psf = table_.data() + first * size_[0];
      for (std::size_t i = 0; i < strip_length_; ++i) spectra[i] = spectra[i] * gain(psf[i]);
      inverse_.execute(spectra, lines);
      transpose(lines, size_[0], bins_.data() + first, plane_stride(), {size_[0], width_at(first)});
    });
    parallel_for(size_[0], static_cast<int>(planes_.size()), [&](int z, int thread) {
      planes_[thread].inverse(plane(z), out + z * plane_.area());
    });
  }

 private:
  using Bin = algo::Complex<float>;
  static constexpr int strip = 32;

  std::ptrdiff_t plane_stride() const { return static_cast<std::ptrdiff_t>(columns_); }
  Bin* plane(int z) const { return bins_.data() + z * plane_stride(); }
  int width_at(std::size_t first) const {
    return static_cast<int>(std::min<std::size_t>(strip, columns_ - first));
  }

  template <class Action>
  void for_each_strip(float* in, Action action) {
    parallel_for(size_[0], static_cast<int>(planes_.size()), [&](int z, int thread) {
      planes_[thread].forward(in + z * plane_.area(), plane(z));
    });
    const auto strips = static_cast<int>(algo::ceil_div<std::size_t>(columns_, strip));
    parallel_for(strips, threads_, [&](int index, int thread) {
      const std::size_t first = std::size_t{strip} * index;
      const int width = width_at(first);
      Bin* const lines = lines_.data() + 2 * strip_length_ * thread;
      std::fill(lines + std::ptrdiff_t{width} * size_[0], lines + strip_length_, Bin{});
      transpose(bins_.data() + first, plane_stride(), lines, size_[0], {width, size_[0]}, 4);
      forward_.execute(lines, lines + strip_length_);
      action(first, lines + strip_length_, lines);
    });
  }

  Lengths size_;
  algo::Extent plane_{size_[2], size_[1]};
  int threads_ = threads_for(voxels_in(size_));
  std::size_t strip_length_ = std::size_t{strip} * size_[0];
  std::size_t columns_;
  Buffer<Bin> bins_;
  Buffer<Bin> table_;  ///< It holds the PSF's spectrum, a column at a time.
  Buffer<Bin> lines_;
  FftwPlan<float> forward_;
  FftwPlan<float> inverse_;
  std::vector<RealFft<float>> planes_;
};

std::shared_ptr<VolumeBackend> make_volume_backend(const BlockPlan& plan) {
  struct Owner {
    explicit Owner(const BlockPlan& given) : filter(executor, given) {}
    Executor executor;
    filter::VolumeFilter<Executor> filter;
  };
  const auto owner = std::make_shared<Owner>(plan);
  return {owner, &owner->filter};
}

}  // namespace fourcorner::cpu
