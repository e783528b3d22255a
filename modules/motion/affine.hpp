#pragma once

#include "algo/basics.hpp"

namespace fourcorner::motion {

template <class Real>
struct Point {
  Real x;
  Real y;

  FOURCORNER_HD Point operator+(Point b) const { return {x + b.x, y + b.y}; }
  FOURCORNER_HD Point operator-(Point b) const { return {x - b.x, y - b.y}; }
  FOURCORNER_HD Point operator*(Real b) const { return {x * b, y * b}; }
  FOURCORNER_HD Real dot(Point b) const { return x * b.x + y * b.y; }
  FOURCORNER_HD Real length() const { return std::sqrt(dot(*this)); }
};

using Spot = Point<float>;

/// Takes (x, y) to (xx x + xy y + x0, yx x + yy y + y0).
template <class Real>
struct BasicAffine {
  Real xx = 1;
  Real xy = 0;
  Real x0 = 0;
  Real yx = 0;
  Real yy = 1;
  Real y0 = 0;

  static FOURCORNER_HD BasicAffine shift(Point<Real> by) { return {1, 0, by.x, 0, 1, by.y}; }
  static FOURCORNER_HD BasicAffine zoom(Real by) { return {by, 0, 0, 0, by, 0}; }

  FOURCORNER_HD Point<Real> operator()(Point<Real> at) const {
    return {xx * at.x + xy * at.y + x0, yx * at.x + yy * at.y + y0};
  }
  /// Applies `b` first, and then this transform.
  FOURCORNER_HD BasicAffine operator*(const BasicAffine& b) const {
    return {xx * b.xx + xy * b.yx, xx * b.xy + xy * b.yy, xx * b.x0 + xy * b.y0 + x0,
            yx * b.xx + yy * b.yx, yx * b.xy + yy * b.yy, yx * b.x0 + yy * b.y0 + y0};
  }
  FOURCORNER_HD Real area() const { return xx * yy - xy * yx; }
  FOURCORNER_HD BasicAffine inverse() const {
    const Real by = 1 / area();
    return BasicAffine{yy * by, -xy * by, 0, -yx * by, xx * by, 0} * shift({-x0, -y0});
  }
  /// Returns the same motion in coordinates where its origin lies at `origin`.
  FOURCORNER_HD BasicAffine about(Point<Real> origin) const {
    return shift(origin) * *this * shift(origin * -1);
  }
  /// Returns the same motion in coordinates where all lengths are multiplied by `times`.
  FOURCORNER_HD BasicAffine in_units(Real times) const {
    return {xx, xy, x0 * times, yx, yy, y0 * times};
  }
  /// Adds `times` times each entry of `b` to the same entry of this.
  FOURCORNER_HD BasicAffine plus(const BasicAffine& b, Real times) const {
    return {xx + times * b.xx, xy + times * b.xy, x0 + times * b.x0,
            yx + times * b.yx, yy + times * b.yy, y0 + times * b.y0};
  }
  FOURCORNER_HD BasicAffine towards(const BasicAffine& b, Real share) const {
    return plus(b.plus(*this, -1), share);
  }
  template <class To = float>
  FOURCORNER_HD BasicAffine<To> rounded() const {
    return {static_cast<To>(xx), static_cast<To>(xy), static_cast<To>(x0),
            static_cast<To>(yx), static_cast<To>(yy), static_cast<To>(y0)};
  }
};

using Affine = BasicAffine<double>;

/// Returns an image's middle. Its edge is at 0, so its first pixel's centre is at a half.
FOURCORNER_HD Point<double> middle_of(algo::Extent size) {
  return {size.width / 2.0, size.height / 2.0};
}

}  // namespace fourcorner::motion
