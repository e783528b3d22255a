#pragma once

#include "fourcorner/filter/windowed_spectrum.hpp"

namespace fourcorner::filter {

template <class Executor>
void paint_spectrum(Executor& executor, SpectrumView spectrum, Plane<std::uint8_t> picture) {
  // Decibels of power density against the image's range. The scale is fixed, so that video does not
  // pump, and the rounding noise of 8 bits, at -59, is just above black.
  constexpr float black = -65;
  constexpr float white = 20;
  const float to_density = static_cast<float>(picture.size.area()) / 2.25F;
  executor.for_each(picture.size, [=] FOURCORNER_DEVICE(int x, int y) {
    const float power = spectrum.power(x - picture.size.width / 2, y - picture.size.height / 2);
    const float decibels = 10 * std::log10(power * to_density + 1e-12F);
    picture(x, y) = algo::to_sample<std::uint8_t>(255 * algo::ramp(decibels, black, white));
  });
}

/// A pixel for each bin, with zero frequency at (width / 2, height / 2).
template <class Executor>
class SpectrumPicture {
 public:
  SpectrumPicture(Executor& executor, Extent size)
      : executor_(executor), image_(size), spectrum_(executor, size, size) {}

  void draw(Channel in, Plane<std::uint8_t> picture) {
    image_.load(executor_, in);
    paint_spectrum(executor_, spectrum_.of(executor_, image_.grid()), picture);
  }

 private:
  Executor& executor_;
  UnitImage<Executor> image_;
  WindowedSpectrum<Executor> spectrum_;
};

}  // namespace fourcorner::filter
