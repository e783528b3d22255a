#pragma once

// Draws the aligned frame, at its own depth.

#include "filter/holes.hpp"
#include "motion/affine.hpp"

namespace fourcorner::motion {

/// Gives Catmull-Rom weights, which hand a whole shift's samples back as they are.
template <class Real>
FOURCORNER_HD void cubic_weights(Real t, Real (&weights)[4]) {
  const Real u = 1 - t;
  weights[0] = -t * u * u / 2;
  weights[1] = 1 + t * t * (3 * t - 5) / 2;
  weights[2] = 1 + u * u * (3 * u - 5) / 2;
  weights[3] = -u * t * t / 2;
}

struct Warping {
  const Affine* warp;  ///< It maps the result to the frame, with both starting at 0.
  int channels;
  int fields;  ///< A value of 2 keeps even and odd rows apart.
  filter::Holes holes;
  double no_data;  ///< It is NaN if no value marks a hole.
  double black;
};

template <class Sample>
FOURCORNER_HD void warp_pixel(const algo::Plane<Sample>& in, const Warping& job, Point<double> from,
                              int field, Sample* out) {
  using Real = std::conditional_t<std::is_same_v<Sample, double>, double, float>;
  const int last_row = (in.size.height - 1 - field) / job.fields;
  const Point<double> at{from.x - 0.5, job.fields == 1 ? from.y - 0.5 : (from.y - 0.5 - field) / 2};
  // Both coordinates are above -1, so the casts round down.
  const int left = static_cast<int>(at.x + 1) - 1;
  const int top = static_cast<int>(at.y + 1) - 1;
  int columns[4];
  int rows[4];
  FOURCORNER_UNROLL
  for (int i = 0; i < 4; ++i) {
    columns[i] = algo::clamp(left - 1 + i, 0, in.size.width - 1);
    rows[i] = algo::clamp(top - 1 + i, 0, last_row) * job.fields + field;
  }
  bool touches_hole = false;
  if (job.holes.marks.data != nullptr) {
    FOURCORNER_UNROLL
    for (int i = 0; i < 16; ++i) touches_hole |= job.holes.marks(columns[i % 4], rows[i / 4]) != 0;
  }
  if (touches_hole) {
    const Sample* const nearest =
        &in(at.x - left < 0.5 ? columns[1] : columns[2], at.y - top < 0.5 ? rows[1] : rows[2]);
    for (int channel = 0; channel < job.channels; ++channel) out[channel] = nearest[channel];
    return;
  }
  Real across[4];
  Real down[4];
  cubic_weights(static_cast<Real>(at.x - left), across);
  cubic_weights(static_cast<Real>(at.y - top), down);
  for (int channel = 0; channel < job.channels; ++channel) {
    Real sum = 0;
    FOURCORNER_UNROLL
    for (int j = 0; j < 4; ++j) {
      Real row = 0;
      FOURCORNER_UNROLL
      for (int i = 0; i < 4; ++i) row += across[i] * (&in(columns[i], rows[j]))[channel];
      sum += down[j] * row;
    }
    out[channel] = algo::to_sample<Sample>(sum);
  }
  if (job.holes.marks.data != nullptr && out[0] == job.no_data)
    out[0] = static_cast<Sample>(filter::beside(job.no_data, algo::depth_of<Sample>));
}

template <class Executor, class Sample>
void warp_channels(Executor& executor, algo::Plane<Sample> in, Warping job,
                   algo::Plane<Sample> out) {
  const Sample outside = algo::to_sample<Sample>(std::isnan(job.no_data) ? job.black : job.no_data);
  executor.for_each(in.size, 16, [=] FOURCORNER_DEVICE(int x, int y) {
    const Point<double> from = (*job.warp)({x + 0.5, y + 0.5});
    if (from.x >= 0 && from.y >= 0 && from.x <= in.size.width && from.y <= in.size.height)
      return warp_pixel(in, job, from, y & (job.fields - 1), &out(x, y));
    for (int channel = 0; channel < job.channels; ++channel) (&out(x, y))[channel] = outside;
  });
}

}  // namespace fourcorner::motion
