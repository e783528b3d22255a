#include "cpu/filter/separable_kernel.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace fourcorner::cpu {
namespace {

/// Takes the cosines out of an even `gain` one by one, until what is left is within `tolerance`.
/// Returns no taps if that takes too many.
std::vector<double> short_taps(std::vector<double> gain, double tolerance) {
  const std::size_t length = gain.size();
  const auto count = static_cast<double>(length);
  std::vector<double> cosine(length);
  for (std::size_t i = 0; i < length; ++i)
    cosine[i] = std::cos(2 * std::numbers::pi * static_cast<double>(i) / count);

  std::vector<double> taps;
  for (std::size_t k = 0; k <= SeparableKernel::max_radius && 2 * k < length; ++k) {
    double sum = 0;
    for (std::size_t i = 0; i < length; ++i) sum += gain[i] * cosine[i * k % length];
    const double both_sides = taps.emplace_back(sum / count) * (k == 0 ? 1 : 2);
    for (std::size_t i = 0; i < length; ++i) gain[i] -= both_sides * cosine[i * k % length];
    const auto is_spent = [=](double left) { return std::abs(left) <= tolerance; };
    if (std::all_of(gain.begin(), gain.end(), is_spent)) return taps;
  }
  return {};
}

}  // namespace

template <class Real>
std::optional<SeparableKernel> find_separable_kernel(algo::Grid<algo::Complex<Real>> gain,
                                                     algo::Extent padded) {
  // A transform and its inverse lose about as much to rounding.
  constexpr double tolerance = 4 * std::numeric_limits<Real>::epsilon();
  const double at_zero = gain(0, 0).re;
  if (at_zero == 0) return std::nullopt;
  std::vector<double> along_x(padded.width);
  std::vector<double> along_y(padded.height);
  for (int x = 0; x < padded.width; ++x)
    along_x[x] = gain(std::min(x, padded.width - x), 0).re / at_zero;
  for (int y = 0; y < padded.height; ++y) along_y[y] = gain(0, y).re / at_zero;

  SeparableKernel kernel{short_taps(along_x, tolerance), short_taps(along_y, tolerance)};
  if (kernel.along_x.empty() || kernel.along_y.empty()) return std::nullopt;
  for (int y = 0; y < gain.size.height; ++y) {
    for (int x = 0; x < gain.size.width; ++x) {
      const double error =
          std::abs(gain(x, y).re - at_zero * along_x[x] * along_y[y]) + std::abs(gain(x, y).im);
      if (error > tolerance * std::abs(at_zero)) return std::nullopt;
    }
  }
  for (double& tap : kernel.along_y) tap *= at_zero;
  return kernel;
}

template std::optional<SeparableKernel> find_separable_kernel(algo::Grid<algo::Complex<float>>,
                                                              algo::Extent);
template std::optional<SeparableKernel> find_separable_kernel(algo::Grid<algo::Complex<double>>,
                                                              algo::Extent);

}  // namespace fourcorner::cpu
