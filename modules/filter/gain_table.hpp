#pragma once

// Gains over the half spectrum of a padded size. They are built once for each plan.

#include <variant>

#include "filter/factory.hpp"
#include "filter/linear_plan.hpp"
#include "filter/pixel_ops.hpp"
#include "filter/taps.hpp"

namespace fourcorner::filter {

template <class Executor, class Real>
using GainTable = GridBuffer<Executor, Complex<Real>>;

/// Puts the kernel's centre at (0, 0). One that is larger than the array wraps round and adds up,
/// which is exact for a periodic extension.
template <class Executor, class Real>
void place_kernel(Executor& executor, Grid<const double> taps, Grid<Real> out) {
  executor.for_each(out.size, [=] FOURCORNER_DEVICE(int x, int y) {
    double sum = 0;
    for (int v = (y + taps.size.height / 2) % out.size.height; v < taps.size.height;
         v += out.size.height) {
      for (int u = (x + taps.size.width / 2) % out.size.width; u < taps.size.width;
           u += out.size.width) {
        sum += taps(u, v);
      }
    }
    out(x, y) = static_cast<Real>(sum);
  });
}

template <class Real, class Executor>
GainTable<Executor, Real> transfer_function(Executor& executor, const Taps& taps, Extent padded) {
  const auto values = executor.upload(taps.values);
  const GridBuffer<Executor, Real> placed(padded);
  place_kernel(executor, Grid<const double>{values.data(), taps.size}, placed.grid());
  GainTable<Executor, Real> table(algo::half_spectrum(padded));
  typename Executor::template RealFft<Real>(executor, padded)
      .forward(placed.grid().data, table.grid().data);
  return table;
}

template <class Executor, class Real>
void multiply_by_kernel(Executor& executor, Grid<Complex<Real>> table, Grid<Complex<Real>> kernel,
                        KernelUse use, Real noise) {
  executor.for_each(table.size, [=] FOURCORNER_DEVICE(int x, int y) {
    if (use != KernelUse::convolve)
      table(x, y) = table(x, y) * algo::wiener_gain(kernel(x, y), noise);
    if (use != KernelUse::invert) table(x, y) = table(x, y) * kernel(x, y);
  });
}

template <class Executor, class Real>
void multiply_by_taps(Executor& executor, Grid<Complex<Real>> table, Extent padded,
                      const Taps& taps, KernelUse use, double noise = 0) {
  multiply_by_kernel(executor, table, transfer_function<Real>(executor, taps, padded).grid(), use,
                     static_cast<Real>(noise));
}

template <class Real, class Executor>
GainTable<Executor, Real> unit_gain(Executor& executor, Extent padded) {
  GainTable<Executor, Real> table(algo::half_spectrum(padded));
  fill(executor, table.grid(), Complex<Real>{1, 0});
  return table;
}

/// The product of the plan's gains.
template <class Real, class Executor>
GainTable<Executor, Real> gain_table(Executor& executor, const LinearPlan& plan) {
  const Extent padded = plan.padding.padded;
  GainTable<Executor, Real> table = unit_gain<Real>(executor, padded);
  for (const Filter& filter : plan.filters) {
    if (const PsfUse use = psf_use(filter); use.gain) {
      multiply_by_taps(executor, table.grid(), padded, taps_of(use), *use.gain, use.noise);
    } else {
      factory_of<Executor>(filter).multiply(
          executor, filter, table.grid().data,
          std::is_same_v<Real, double> ? Precision::float64 : Precision::float32, padded);
    }
  }
  return table;
}

/// For filtering an array that already has its margin.
inline algo::Padding circular(Extent padded) { return {padded, padded, Border::wrap}; }

}  // namespace fourcorner::filter
