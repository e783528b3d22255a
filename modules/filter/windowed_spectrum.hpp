#pragma once

#include <vector>

#include "algo/fft_size.hpp"
#include "filter/pixel_ops.hpp"

namespace fourcorner::filter {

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
  FOURCORNER_HD float power_at(double fx, double fy) const {
    return power(static_cast<int>(std::rint(fx * padded.width)),
                 static_cast<int>(std::rint(fy * padded.height)));
  }
};

/// It sums to 1.
inline std::vector<float> hann_window(int length) {
  std::vector<float> window(length);
  for (int i = 0; i < length; ++i) {
    window[i] =
        static_cast<float>(2 * algo::square(std::sin(algo::pi * (i + 0.5) / length)) / length);
  }
  return window;
}

/// Lets the pass that makes an image also put it under the window. That pass covers `out`.
struct Windowing {
  const float* across;
  const float* down;
  Extent image;
  Grid<float> out;

  /// Whether this point lies beyond the image, in which case it is done with.
  FOURCORNER_HD bool pads(int x, int y) const {
    if (x < image.width && y < image.height) return false;
    out(x, y) = 0;
    return true;
  }
  FOURCORNER_HD void put(int x, int y, float value) const {
    out(x, y) = value * across[x] * down[y];
  }
};

template <class Executor>
void apply_window(Executor& executor, Grid<float> in, Windowing window) {
  executor.for_each(window.out.size, [=] FOURCORNER_DEVICE(int x, int y) {
    if (!window.pads(x, y)) window.put(x, y, in(x, y));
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
        image_(image),
        across_(executor.upload(hann_window(image.width))),
        down_(executor.upload(hann_window(image.height))) {}

  SpectrumView of(Executor& executor, Grid<float> image) {
    apply_window(executor, image, window());
    return transform();
  }

  Windowing window() const { return {across_.data(), down_.data(), image_, pixels.grid()}; }
  /// Of what was put under the `window`.
  SpectrumView transform() {
    fft.forward(pixels.grid().data, bins.grid().data);
    return {bins.grid(), pixels.grid().size, image_};
  }

  // Free for other transforms of this size, once the view is no longer needed.
  typename Executor::template RealFft<float> fft;
  GridBuffer<Executor, float> pixels;
  GridBuffer<Executor, Complex<float>> bins;

 private:
  Extent image_;
  Buffer<Executor, float> across_;
  Buffer<Executor, float> down_;
};

}  // namespace fourcorner::filter
