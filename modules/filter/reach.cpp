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

#include "algo/fft_size.hpp"
#include "filter/descriptor.hpp"

namespace fourcorner::filter {
namespace {

/// Only a checkerboard brings out a tail that alternates from pixel to pixel, but any photo brings
/// out a slow one. Those die quickly, so holding them to a tighter bound costs little margin.
constexpr double slow_tail_weight = 12;

std::vector<std::complex<double>> kernel_of_cut(std::span<const Filter> filters, Axis axis,
                                                double across, int length) {
  std::vector<std::complex<double>> line(length, 1.0 / length);
  for (const Filter& filter : filters) {
    const auto& gain = descriptor_of(filter).gain;
    for (int bin = 0; gain && bin < length; ++bin) {
      const double along = algo::bin_frequency(bin, length);
      line[bin] *= axis == Axis::x ? gain(filter, along, across) : gain(filter, across, along);
    }
  }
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
  std::vector<Filter> smooth(filters.begin(), filters.end());
  Landmarks marks{axis};
  for (Filter& filter : smooth) {
    if (const auto& outline = descriptor_of(filter).outline) outline(filter, marks);
  }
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
