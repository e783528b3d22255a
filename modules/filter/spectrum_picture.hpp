#pragma once

#include <cstring>

#include "algo/spectrum_scale.hpp"
#include "filter/robust_range.hpp"
#include "filter/windowed_spectrum.hpp"

namespace fourcorner::filter {

/// Within 0.02 dB, from the float's bits. Unlike log10, it vectorises.
FOURCORNER_HD float rough_decibels(float power) {
  std::int32_t bits = 0;
  std::memcpy(&bits, &power, sizeof bits);
  const float fraction = static_cast<float>(bits & 0x7fffff) * 0x1p-23F;
  return 3.0103F *
         (static_cast<float>(bits) * 0x1p-23F - 127 + 0.3466F * fraction * (1 - fraction));
}

template <class Executor>
void paint_spectrum(Executor& executor, Grid<Complex<float>> half, Grid<std::uint8_t> levels,
                    Plane<std::uint8_t> picture) {
  const Extent size = picture.size;
  const float to_density = algo::spectrum_density_scale(size);
  executor.for_each(half.size, [=] FOURCORNER_DEVICE(int x, int y) {
    levels(x, y) = algo::spectrum_level(rough_decibels(half(x, y).power() * to_density));
  });
  const int left = size.width / 2;
  executor.for_each({size.width - left, size.height}, [=] FOURCORNER_DEVICE(int x, int y) {
    picture.row(y)[left + x] = levels(x, algo::modulo(y - size.height / 2, size.height));
  });
  if (left == 0) return;
  executor.for_each({left, size.height}, [=] FOURCORNER_DEVICE(int x, int y) {
    picture.row(y)[x] = levels(left - x, algo::modulo(size.height / 2 - y, size.height));
  });
}

template <class Executor>
void scale_to_range(Executor& executor, Channel in, const Summary* summary, Grid<float> out) {
  const double share = 1 / static_cast<double>(in.size.area());
  executor.for_each(in.size, [=] FOURCORNER_DEVICE(int x, int y) {
    out(x, y) =
        UnitScale::of(summary->low, summary->sum * share, summary->high).map(load(in, x, y));
  });
}

/// A pixel for each bin, with zero frequency at (width / 2, height / 2).
template <class Executor>
class SpectrumPicture {
 public:
  SpectrumPicture(Executor& executor, Extent size)
      : executor_(executor),
        image_(size),
        spectrum_(executor, size, size),
        levels_(algo::half_spectrum(size)) {}

  void draw(Channel in, Plane<std::uint8_t> picture) {
    summarise(executor_, in, summary_.data());
    scale_to_range(executor_, in, summary_.data(), image_.grid());
    paint_spectrum(executor_, spectrum_.of(executor_, image_.grid()).half, levels_.grid(), picture);
  }

 private:
  Executor& executor_;
  Buffer<Executor, Summary> summary_{1};
  GridBuffer<Executor, float> image_;
  WindowedSpectrum<Executor> spectrum_;
  GridBuffer<Executor, std::uint8_t> levels_;
};

}  // namespace fourcorner::filter
