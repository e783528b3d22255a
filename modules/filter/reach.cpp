// A kernel's tail is measured rather than derived, because chains have no simple formula, and
// because a gain that still slopes at 0.5 cycles a pixel has a long tail that sigma does not show.
// A 2D kernel would take too long to measure, so this takes the worst of a few 1D cuts through the
// gain, with an allowance for what lies between them.

#include "filter/reach.hpp"

#include <algorithm>
#include <bit>
#include <complex>
#include <limits>
#include <opencv2/core.hpp>
#include <set>

#include "algo/fft_size.hpp"
#include "algo/gain.hpp"
#include "core/overloaded.hpp"

namespace fourcorner::filter {
namespace {

/// Only a checkerboard brings out a tail that alternates from pixel to pixel, but any photo brings
/// out a slow one. Those die quickly, so holding them to a tighter bound costs little margin.
constexpr double slow_tail_weight = 12;

/// Where a chain's gain changes, and how sharply.
struct Landmarks {
  std::set<double> cuts{0, 0.125, 0.25, 0.375, 0.5};
  double finest_width = 0.5;
  int order = 1;
  int notches = 0;

  void add_ring(double radius) {
    finest_width = std::min(finest_width, radius);
    for (const double share : {0.5, 0.8, 1.0}) cuts.insert(std::min(share * radius, 0.5));
  }

  /// A ringing kernel adds up across the cut by about the root of its order, and so do notches.
  double allowance() const { return 1.2 * std::sqrt(order * std::max(1.0, 1.6 * notches)); }
};

Landmarks find_landmarks(std::span<const Filter> filters, Axis axis) {
  Landmarks marks;
  const auto add = [&](const auto& filter) {
    if constexpr (requires { filter.cutoff; }) marks.add_ring(filter.cutoff);
    if constexpr (requires { filter.low; }) {
      marks.add_ring(filter.low);
      marks.add_ring(filter.high);
    }
    if constexpr (requires { filter.sigma; }) marks.add_ring(0.19 / std::max(filter.sigma, 0.1));
    if constexpr (requires { filter.large; }) {
      marks.add_ring(0.42 / filter.large);
      marks.add_ring(0.42 / std::max(filter.small, 0.1));
    }
    if constexpr (requires { filter.order; }) {
      if (filter.shape == Shape::butterworth) marks.order = std::max(marks.order, filter.order);
    }
  };
  const auto add_notch = [&](const Notch& notch) {
    marks.finest_width = std::min(marks.finest_width, notch.radius);
    marks.cuts.insert(std::abs(axis == Axis::x ? notch.fy : notch.fx));
    ++marks.notches;
  };
  for (const Filter& filter : filters) std::visit(Overloaded{add_notch, add}, filter);
  return marks;
}

/// An ideal filter rings for ever. It gets the margin of a steep Butterworth one.
std::vector<Filter> with_finite_reach(std::span<const Filter> filters) {
  std::vector<Filter> smooth(filters.begin(), filters.end());
  const auto soften = [](auto& filter) {
    if constexpr (requires { filter.shape; }) {
      if (filter.shape != Shape::ideal) return;
      filter.shape = Shape::butterworth;
      filter.order = 4;
    }
  };
  for (Filter& filter : smooth) std::visit(soften, filter);
  return smooth;
}

std::vector<std::complex<double>> kernel_of_cut(std::span<const Filter> filters, Axis axis,
                                                double across, int length) {
  std::vector<std::complex<double>> line(length, 1.0 / length);
  const auto multiply = [&](const auto& filter) {
    if constexpr (algo::HasFormula<decltype(filter)>) {
      for (int bin = 0; bin < length; ++bin) {
        const double along = algo::bin_frequency(bin, length);
        line[bin] *=
            axis == Axis::x ? algo::gain(filter, along, across) : algo::gain(filter, across, along);
      }
    }
  };
  for (const Filter& filter : filters) std::visit(multiply, filter);
  cv::Mat in_place(1, length, CV_64FC2, line.data());
  cv::dft(in_place, in_place, cv::DFT_INVERSE);
  return line;
}

/// Covers a quarter of `length`: further out, the transform's wrapping distorts the kernel.
std::vector<double> measure_tail(std::span<const Filter> filters, Axis axis, const Landmarks& marks,
                                 int length) {
  std::vector<double> tail(length / 4 + 1, 0.0);
  const double allowance = marks.allowance();
  for (const double across : marks.cuts) {
    const auto kernel = kernel_of_cut(filters, axis, across, length);
    double whole = 0;
    double slow = 0;
    for (int distance = length / 2 - 1; distance >= 0; --distance) {
      const auto* tap = &kernel[distance + 1];
      whole += std::sqrt(std::norm(*tap));
      slow += std::sqrt(std::norm(tap[-1] + 2.0 * tap[0] + tap[1])) / 4;
      if (distance >= std::ssize(tail)) continue;
      tail[distance] =
          std::max(tail[distance], allowance * std::max(whole, slow_tail_weight * slow));
    }
  }
  return tail;
}

}  // namespace

Reach::Reach(std::span<const Filter> filters, Axis axis, int max_distance) {
  const std::vector<Filter> smooth = with_finite_reach(filters);
  const Landmarks marks = find_landmarks(smooth, axis);
  const int longest = 8 * std::max(max_distance, 128);
  // Shorter cuts could step over the finest feature of the gain.
  const auto shortest =
      std::bit_ceil(static_cast<unsigned>(std::max(4 / marks.finest_width, 512.0)));
  for (int length = static_cast<int>(shortest); length <= longest; length *= 2) {
    tail_ = measure_tail(smooth, axis, marks, length);
    if (tail_.back() < border_tolerance / 8) return;
  }
}

double Reach::beyond(int distance) const {
  if (tail_.empty()) return std::numeric_limits<double>::infinity();
  if (distance < std::ssize(tail_)) return tail_[distance];
  // The slowest tails, those of a slope at 0.5 cycles a pixel, fall as 1 / distance.
  return tail_.back() * static_cast<double>(tail_.size()) / distance;
}

}  // namespace fourcorner::filter
