#pragma once

// The gain of each filter that has a formula. Always in double: tables are built once and stored.

#include "algo/basics.hpp"
#include "fourcorner/filters.hpp"

namespace fourcorner::algo {

FOURCORNER_HD double lowpass_gain(Shape shape, int order, double cutoff, double fx, double fy) {
  const double ratio = (fx * fx + fy * fy) / (cutoff * cutoff);
  switch (shape) {
    case Shape::gaussian: return std::exp2(-ratio);
    // The power may overflow to infinity, which gives the right gain of 0.
    case Shape::butterworth: return 1 / (1 + std::pow(ratio, static_cast<double>(order)));
    // The slack keeps a bin that lies on the cutoff inside, however it was rounded.
    default: return ratio <= 1 + 1e-12 ? 1 : 0;
  }
}

FOURCORNER_HD double blur_gain(double sigma, double fx, double fy) {
  return std::exp(-2 * square(pi * sigma) * (fx * fx + fy * fy));
}

template <class Band>
FOURCORNER_HD double band_gain(const Band& band, double fx, double fy) {
  return (1 - lowpass_gain(band.shape, band.order, band.low, fx, fy)) *
         lowpass_gain(band.shape, band.order, band.high, fx, fy);
}

/// Frequencies that differ by a whole cycle a pixel are the same wave.
FOURCORNER_HD double wrapped(double frequency) { return frequency - std::rint(frequency); }

FOURCORNER_HD double gain(const Lowpass& filter, double fx, double fy) {
  return lowpass_gain(filter.shape, filter.order, filter.cutoff, fx, fy);
}

FOURCORNER_HD double gain(const Highpass& filter, double fx, double fy) {
  return 1 - lowpass_gain(filter.shape, filter.order, filter.cutoff, fx, fy);
}

FOURCORNER_HD double gain(const Bandpass& filter, double fx, double fy) {
  return band_gain(filter, fx, fy);
}

FOURCORNER_HD double gain(const Bandstop& filter, double fx, double fy) {
  return 1 - band_gain(filter, fx, fy);
}

FOURCORNER_HD double gain(const Blur& filter, double fx, double fy) {
  return blur_gain(filter.sigma, fx, fy);
}

FOURCORNER_HD double gain(const Sharpen& filter, double fx, double fy) {
  return 1 + filter.amount * (1 - blur_gain(filter.sigma, fx, fy));
}

FOURCORNER_HD double gain(const Notch& filter, double fx, double fy) {
  const double plus = square(wrapped(fx - filter.fx)) + square(wrapped(fy - filter.fy));
  const double minus = square(wrapped(fx + filter.fx)) + square(wrapped(fy + filter.fy));
  const double scale = -1 / square(filter.radius);
  return (1 - std::exp2(plus * scale)) * (1 - std::exp2(minus * scale));
}

FOURCORNER_HD double gain(const ImagejBandpass& filter, double fx, double fy) {
  const double spread = -4 * (fx * fx + fy * fy);
  return (1 - std::exp(spread * square(filter.large))) * std::exp(spread * square(filter.small));
}

template <class AnyFilter>
concept HasFormula = requires(const AnyFilter& filter) {
  gain(filter, 0.0, 0.0);
};

/// `psf` is the transform of a PSF that sums to 1, so the gain at zero frequency is 1.
template <class Real>
FOURCORNER_HD Complex<Real> wiener_gain(Complex<Real> psf, Real noise) {
  return psf.conjugate() * ((1 + noise) / (psf.power() + noise));
}

}  // namespace fourcorner::algo
