#pragma once

// A volume's shift along Z, which is measured on thumbnails of its planes.

#include "algo/mat_view.hpp"
#include "motion/align/resample.hpp"
#include "motion/volume_motion.hpp"

namespace fourcorner::motion {

/// Holes are NaN.
template <class Sample>
FOURCORNER_HD float sum_of_colors(const Sample* pixel, bool is_color, algo::VolumeHoles is_hole) {
  const auto first = static_cast<float>(pixel[0]);
  if (is_hole(first)) return NAN;
  return is_color ? first + static_cast<float>(pixel[1]) + static_cast<float>(pixel[2]) : first;
}

/// Adds a plane to the projection, and draws its thumbnail from squares of `bin` pixels.
template <class Executor, class Sample>
void add_plane(Executor& executor, Plane<Sample> in, bool is_color, algo::VolumeHoles is_hole,
               bool is_first, Plane<float> projection, int bin, Level thumbnail) {
  executor.for_each(in.size, [=] FOURCORNER_DEVICE(int x, int y) {
    projection(x, y) =
        sum_of_colors(&in(x, y), is_color, is_hole) + (is_first ? 0 : projection(x, y));
  });
  draw_levels(executor, thumbnail, 1, bin * bin, [=] FOURCORNER_DEVICE(int, int column, int row) {
    float sum = 0;
    float known = 0;
    for (int y = row * bin; y < (row + 1) * bin; ++y) {
      for (int x = column * bin; x < (column + 1) * bin; ++x) {
        const float value = sum_of_colors(&in(x, y), is_color, is_hole);
        sum += where_known(value, value);
        known += where_known(value, 1.F);
      }
    }
    return sum / known;
  });
}

/// Each row of `out` gets one plane's thumbnail.
template <class Executor>
void lay_planes(Executor& executor, Level first, BasicAffine<float> transform, Grid<float> out) {
  const Extent size = first.size;
  executor.for_each({size.width, size.height * out.size.height}, 8,
                    [=] FOURCORNER_DEVICE(int x, int row) {
                      const int y = row % size.height;
                      out(y * size.width + x, row / size.height) =
                          spline_at(first.next(row / size.height),
                                    transform({static_cast<float>(x), static_cast<float>(y)}));
                    });
}

/// The sums for a correlation.
struct Products {
  float count = 0;
  float a = 0;
  float b = 0;
  float aa = 0;
  float ab = 0;
  float bb = 0;

  FOURCORNER_HD Products operator+(const Products& o) const {
    return {count + o.count, a + o.a, b + o.b, aa + o.aa, ab + o.ab, bb + o.bb};
  }
  FOURCORNER_HD float correlation() const {
    const float spread = (aa - a * a / count) * (bb - b * b / count);
    return spread > 0 ? (ab - a * b / count) / std::sqrt(spread) : 0;
  }
};

/// A plane's mean brightness follows the light, and would pull the correlation's peak aside.
template <class Executor>
void centre_planes(Executor& executor, Grid<float> volume, Products* sums) {
  executor.reduce_each(
      nullptr, volume.size.height, {volume.size.width, 1},
      [=] FOURCORNER_DEVICE(int plane, int x, int /*y*/) {
        return std::isnan(volume(x, plane)) ? Products{} : Products{1, volume(x, plane)};
      },
      sums);
  executor.for_each(volume.size, [=] FOURCORNER_DEVICE(int x, int plane) {
    volume(x, plane) -= sums[plane].a / sums[plane].count;
  });
}

template <class Executor>
void correlate_depths(Executor& executor, Grid<float> reference, Grid<float> volume, int reach,
                      Products* sums, float* scores) {
  executor.reduce_each(
      nullptr, 2 * reach + 1, volume.size,
      [=] FOURCORNER_DEVICE(int shift, int x, int plane) {
        const int other = plane + shift - reach;
        if (other < 0 || other >= volume.size.height) return Products{};
        const float a = reference(x, plane);
        const float b = volume(x, other);
        return std::isnan(a + b) ? Products{} : Products{1, a, b, a * a, a * b, b * b};
      },
      sums, [=] FOURCORNER_DEVICE(int shift) { scores[shift] = sums[shift].correlation(); });
}

/// Planes lie too far apart for a cubic.
template <class Executor, class Sample>
void blend_planes(Executor& executor, Plane<Sample> before, Plane<Sample> after, PlaneBlend how,
                  Plane<Sample> out) {
  using Real = std::conditional_t<std::is_same_v<Sample, double>, double, float>;
  const Sample outside =
      algo::to_sample<Sample>(std::isnan(how.is_hole.value) ? 0 : how.is_hole.value);
  executor.for_each(out.size, 2, [=] FOURCORNER_DEVICE(int x, int y) {
    const Sample a = before(x, y);
    const Sample b = after(x, y);
    const float dither =
        std::is_integral_v<Sample> ? algo::dither_at(x, y + out.size.height * (1 + how.plane)) : 0;
    const bool has_hole = how.is_hole(static_cast<float>(a)) || how.is_hole(static_cast<float>(b));
    out(x, y) = how.is_outside ? outside
                : has_hole     ? (how.share < 0.5F ? a : b)
                               : algo::to_sample<Sample>(algo::mix<Real>(a, b, how.share) + dither);
  });
}

/// `Memory` brings the `executor` and a `pool` of its images. All work needs the result of its
/// `enter()` alive, `await(frame)` orders it after that frame's, and `hand_over(image, frame)`
/// makes one of the pool's images that frame's.
template <class Memory>
class VolumeMotionIn : public VolumeMotion {
 public:
  template <class... Arguments>
  explicit VolumeMotionIn(Arguments... arguments) : memory_(arguments...) {}

  void add(const Frame& frame, int plane, int planes, algo::VolumeHoles is_hole) override {
    [[maybe_unused]] const auto scope = memory_.enter();
    memory_.await(frame);
    const algo::Image in = algo::pixels_of(frame);
    if (plane == 0) {
      const auto side = static_cast<int>(std::sqrt(in.size.area()));
      bin_ = std::min({algo::ceil_div(side, thumbnail_side), in.size.width, in.size.height});
      size_ = {in.size.width / bin_, in.size.height / bin_};
      thumbnails_.reserve(planes * Level::length(size_));
      projection_ = memory_.pool.allocate(frame.size(), CV_32F);
    }
    planes_ = plane + 1;
    in.channel(0).visit([&](auto samples) {
      add_plane(memory_.executor, samples, in.channels >= 3, is_hole, plane == 0,
                algo::view_of(projection_).channel(0).template as<float>(), bin_,
                Level(thumbnails_.data(), size_).next(plane));
    });
  }

  Frame projection() override {
    Frame frame;
    memory_.hand_over(projection_, frame);
    return frame;
  }

  std::vector<float> compare(const cv::Matx23d& transform) override {
    [[maybe_unused]] const auto scope = memory_.enter();
    Executor& executor = memory_.executor;
    // Their margins keep the thumbnails apart, so all of them can count as one tall picture.
    const Extent tall{size_.width,
                      planes_ * (size_.height + 2 * Level::margin) - 2 * Level::margin};
    smooth_.reserve(Level::length(tall));
    standardise(executor, Level(thumbnails_.data(), tall), standard_.data(),
                Level(smooth_.data(), tall));
    laid_.reserve(planes_ * size_.area());
    lay_planes(executor, Level(smooth_.data(), size_),
               from_edge(transform).in_units(1.0 / bin_).about({-0.5, -0.5}).rounded(),
               {laid_.data(), laid_size()});
    sums_.reserve(planes_ + 1);
    centre_planes(executor, {laid_.data(), laid_size()}, sums_.data());
    if (reference_size_ != laid_size()) return {};
    std::vector<float> scores(planes_ / 2 * 2 + 1);
    scores_.reserve(scores.size());
    correlate_depths(executor, {reference_.data(), laid_size()}, {laid_.data(), laid_size()},
                     planes_ / 2, sums_.data(), scores_.data());
    executor.copy(scores_.data(), scores.data(), scores.size());
    return scores;
  }

  void adopt() override {
    std::swap(reference_, laid_);
    reference_size_ = laid_size();
  }

  void blend(const Frame& before, const Frame& after, PlaneBlend how, Frame& frame) override {
    [[maybe_unused]] const auto scope = memory_.enter();
    memory_.await(before);
    memory_.await(after);
    const cv::Mat out = memory_.pool.allocate(frame.size(), frame.type());
    for (int channel = 0; channel < out.channels(); ++channel) {
      algo::with_sample_type(algo::depth_of_type(out.type()), [&](auto sample) {
        const auto plane = [&](const algo::Image& image) {
          return image.channel(channel).as<decltype(sample)>();
        };
        blend_planes(memory_.executor, plane(algo::pixels_of(before)),
                     plane(algo::pixels_of(after)), how, plane(algo::view_of(out)));
      });
    }
    memory_.hand_over(out, frame);
  }

 private:
  using Executor = decltype(Memory::executor);
  static constexpr int thumbnail_side = 96;

  Extent laid_size() const { return {size_.width * size_.height, planes_}; }

  Memory memory_;
  int bin_ = 1;
  int planes_ = 0;
  Extent size_{};
  Extent reference_size_{};
  cv::Mat projection_;
  Buffer<Executor, float> thumbnails_;
  Buffer<Executor, float> smooth_;
  Buffer<Executor, float> laid_;
  Buffer<Executor, float> reference_;
  Buffer<Executor, Standard> standard_{1};
  Buffer<Executor, Products> sums_;
  Buffer<Executor, float> scores_;
};

}  // namespace fourcorner::motion
