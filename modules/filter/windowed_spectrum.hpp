#pragma once

#include <vector>

#include "algo/fft_size.hpp"
#include "filter/pixel_ops.hpp"

namespace fourcorner::filter {

/// Maps an image's values so that their mean is 0 and their range is 1, whatever their units.
struct UnitScale {
  float mean;
  float range;
  float inverse_range;  ///< 0 for a flat image.
  float low;            ///< The darkest value, once mapped.
};

template <class Executor>
void find_unit_scale(Executor& executor, const Summary* summary, std::size_t pixels,
                     UnitScale* scale) {
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
    const double range = summary->high - summary->low;
    const double inverse = range > 1e-30 && range < 1e37 ? 1 / range : 0;
    const double mean = summary->sum / static_cast<double>(pixels);
    *scale = {static_cast<float>(mean), inverse > 0 ? static_cast<float>(range) : 0,
              static_cast<float>(inverse), static_cast<float>((summary->low - mean) * inverse)};
  });
}

template <class Executor, class Sample>
void apply_unit_scale(Executor& executor, Plane<Sample> in, const UnitScale* scale,
                      Grid<float> out) {
  executor.for_each(in.size, [=] FOURCORNER_DEVICE(int x, int y) {
    out(x, y) = static_cast<float>((in(x, y) - scale->mean) * scale->inverse_range);
  });
}

/// An image on the unit scale.
template <class Executor>
class UnitImage {
 public:
  explicit UnitImage(Extent size) : pixels_(size) {}

  void load(Executor& executor, Channel in) {
    summarise(executor, in, summary_.data());
    find_unit_scale(executor, summary_.data(), in.size.area(), scale_.data());
    in.visit([&](auto plane) { apply_unit_scale(executor, plane, scale_.data(), grid()); });
  }

  Grid<float> grid() const { return pixels_.grid(); }
  const UnitScale* scale() const { return scale_.data(); }

 private:
  GridBuffer<Executor, float> pixels_;
  Buffer<Executor, Summary> summary_{1};
  Buffer<Executor, UnitScale> scale_{1};
};

/// Reads a half spectrum as if it were whole and endless.
struct SpectrumView {
  Grid<Complex<float>> half;
  Extent padded;
  Extent image;

  FOURCORNER_HD Complex<float> at(int x, int y) const {
    x = algo::wrap_index(x, padded.width);
    return x < half.size.width ? half.wrapped(x, y)
                               : half.wrapped(padded.width - x, -y).conjugate();
  }
  FOURCORNER_HD float power(int x, int y) const { return at(x, y).power(); }
};

template <class Executor>
void apply_window(Executor& executor, Grid<float> in, const float* across, const float* down,
                  Grid<float> out) {
  executor.for_each(out.size, [=] FOURCORNER_DEVICE(int x, int y) {
    out(x, y) = x < in.size.width && y < in.size.height ? in(x, y) * across[x] * down[y] : 0;
  });
}

/// The spectrum under a Hann window, which has no cross from the image's edges. It is scaled so
/// that a sinusoid on a bin has half its amplitude there.
template <class Executor>
class WindowedSpectrum {
 public:
  WindowedSpectrum(Executor& executor, Extent image, Extent padded)
      : fft(executor, padded),
        pixels(padded),
        bins(algo::half_spectrum(padded)),
        across_(executor.upload(hann(image.width))),
        down_(executor.upload(hann(image.height))) {}

  SpectrumView of(Executor& executor, Grid<float> image) {
    apply_window(executor, image, across_.data(), down_.data(), pixels.grid());
    fft.forward(pixels.grid().data, bins.grid().data);
    return {bins.grid(), pixels.grid().size, image.size};
  }

  // Free for other transforms of this size, once the view is no longer needed.
  typename Executor::template RealFft<float> fft;
  GridBuffer<Executor, float> pixels;
  GridBuffer<Executor, Complex<float>> bins;

 private:
  static std::vector<float> hann(int length) {
    std::vector<float> window(length);
    for (int i = 0; i < length; ++i) {
      window[i] =
          static_cast<float>(2 * algo::square(std::sin(algo::pi * (i + 0.5) / length)) / length);
    }
    return window;
  }

  Buffer<Executor, float> across_;
  Buffer<Executor, float> down_;
};

}  // namespace fourcorner::filter
