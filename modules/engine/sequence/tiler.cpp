#include "engine/sequence/tiler.hpp"

#include <fmt/format.h>

#include <opencv2/core.hpp>

#include <algorithm>

#include "algo/fft_size.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner {
namespace {

/// Finer than `algo::fast_length`, since in a volume the waste is cubed.
int smooth_length(int minimum) {
  const int step = minimum > 128 ? 16 : 2;
  int length = algo::round_up(minimum, step);
  while (!algo::is_smooth(length)) length += step;
  return length;
}

std::vector<AxisCut> cuts_of(const AxisDemand& axis) {
  const bool is_bare = axis.wraps || axis.margin == 0;
  std::vector<AxisCut> cuts{
      {axis, 1, axis.length, is_bare ? axis.length : smooth_length(axis.length + axis.margin)}};
  for (int count = 2; count <= axis.length; count += 1 + count / 16) {
    const int kept = algo::ceil_div(axis.length, count);
    // Thinner blocks would be nearly all overlap.
    if (2 * kept < axis.overlap) break;
    const int overlaps = count == 2 && !axis.wraps ? 1 : 2;
    const int padded = smooth_length(kept + overlaps * axis.overlap + axis.margin);
    const int read = padded - axis.margin;
    if (read < axis.length && padded < cuts.back().padded)
      cuts.push_back({axis, algo::ceil_div(axis.length, kept), read, padded});
  }
  return cuts;
}

}  // namespace

BlockSpan AxisCut::block(int index) const {
  // All but the last give the same length, so that they can be the chunks of a Zarr.
  const int each = algo::ceil_div(demand.length, count);
  const cv::Range kept(index * each, std::min((index + 1) * each, demand.length));
  const int start = kept.start - (read - kept.size()) / 2;
  return {demand.wraps ? start : std::clamp(start, 0, demand.length - read), kept};
}

std::vector<BlockPlace> places_of(const Division& division) {
  const auto& [deep, down, across] = division;
  std::vector<BlockPlace> places(std::size_t{1} * deep.count * down.count * across.count);
  for (int index = 0; index < std::ssize(places); ++index) {
    places[index] = {deep.block(index / across.count / down.count),
                     down.block(index / across.count % down.count),
                     across.block(index % across.count)};
  }
  return places;
}

void add_samples(const cv::Mat& values, const cv::Mat& mask, SampleSums& sums) {
  double low = 0;
  double high = 0;
  cv::minMaxIdx(values, &low, &high, nullptr, nullptr, mask);
  const double count = mask.empty() ? static_cast<double>(values.total()) : cv::countNonZero(mask);
  const double sum = mask.empty() ? cv::sum(values)[0] : cv::mean(values, mask)[0] * count;
  const int negatives =
      low >= 0 ? 0 : cv::countNonZero(mask.empty() ? values < 0 : (values < 0) & mask);
  sums = {std::min(sums.low, low), std::max(sums.high, high), sums.sum + sum, sums.count + count,
          sums.negatives + negatives};
}

Division divide(const std::array<AxisDemand, 3>& axes, double budget_bytes, double voxel_bytes) {
  Division best{};
  double least_work = INFINITY;
  double least_bytes = INFINITY;
  const std::vector<AxisCut> down = cuts_of(axes[1]);
  const std::vector<AxisCut> across = cuts_of(axes[2]);
  for (const AxisCut& z : cuts_of(axes[0])) {
    for (const AxisCut& y : down) {
      for (const AxisCut& x : across) {
        const double voxels = 1.0 * z.padded * y.padded * x.padded;
        const double work = voxels * z.count * y.count * x.count;
        least_bytes = std::min(least_bytes, voxel_bytes * voxels);
        // Of two that tie, the later has the longer rows, which are quicker to read and transform.
        if (voxel_bytes * voxels > budget_bytes || work > least_work) continue;
        if (z.count + y.count + x.count == 3) return {z, y, x};
        least_work = work;
        best = {z, y, x};
      }
    }
  }
  if (best[0].count > 0) return best;
  throw InputError(fmt::format(
      "with a PSF or a reach of this size, the smallest block needs `memory` to be {:.2g} GB; "
      "raise it, or crop the PSF",
      1.06e-9 * least_bytes));
}

}  // namespace fourcorner
