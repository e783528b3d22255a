#pragma once

// The formulas that filters share. They are in double, since a table is built once and stored.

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
template <class Real>
FOURCORNER_HD Real wrapped(Real frequency) {
  return frequency - std::rint(frequency);
}

/// `psf` is the transform of a PSF that sums to 1, so the gain at zero frequency is 1.
template <class Real>
FOURCORNER_HD Complex<Real> wiener_gain(Complex<Real> psf, Real noise) {
  return psf.conjugate() * ((1 + noise) / (psf.power() + noise));
}

/// The gain of a notch with a flat floor, at that square of the distance over its radius.
FOURCORNER_HD float flat_notch(float squared) {
  return squared < 4 ? 1 - std::exp2(-squared * squared) : 1;
}

}  // namespace fourcorner::algo
