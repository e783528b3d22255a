#include "filter/padded_size.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "algo/fft_size.hpp"
#include "filter/reach.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner::filter {
namespace {

constexpr int max_margin = 1 << 14;
/// Beyond this, the rounding in a tail that is truly zero would count as reach.
constexpr double max_amplification = 1e6;

struct Candidate {
  int length;
  double error;
  double cost;
};

std::vector<Candidate> candidates(std::span<const Filter> filters, const KernelDemand& demand,
                                  Axis axis, int length, Border border) {
  if (length == 1 && border != Border::zero && demand.allows_folding) return {{1, 0, 1}};
  const int for_kernels = axis == Axis::x ? demand.margin.width : demand.margin.height;
  const int shortest = length + 2 * for_kernels;
  std::vector<Candidate> found;
  const bool mirrors = border == Border::reflect;
  if (mirrors) {
    // The mirrored image repeats after twice its length, so that size is exact for any filter.
    const int exact = demand.allows_folding ? 2 * length : algo::round_up(shortest, 2 * length);
    found.push_back({exact, 0, exact * (algo::is_smooth(exact) ? 1.25 : 3.0)});
  }

  const int widest = mirrors ? std::min(length, max_margin) : max_margin;
  const Reach reach(filters, axis, widest);
  for (int padded = algo::fast_length(shortest); padded <= shortest + 2 * widest;
       padded = algo::fast_length(padded + 1)) {
    const int margin = (padded - shortest) / 2;
    const double error = reach.beyond(margin) + reach.beyond(margin + length - 1);
    found.push_back(
        {padded, std::min(demand.amplification, max_amplification) * error, 1.0 * padded});
  }
  return found;
}

}  // namespace

algo::Extent padded_size(std::span<const Filter> filters, const KernelDemand& demand,
                         algo::Extent image, Border border) {
  if (border == Border::wrap) return image;
  const std::size_t max_area = std::max(std::size_t{1} << 27, 4 * image.area());
  const auto heights = candidates(filters, demand, Axis::y, image.height, border);

  algo::Extent best;
  double best_cost = std::numeric_limits<double>::infinity();
  for (const Candidate& width : candidates(filters, demand, Axis::x, image.width, border)) {
    for (const Candidate& height : heights) {
      const algo::Extent size{width.length, height.length};
      // A corner pixel suffers both errors.
      const bool exact_enough = width.error + height.error <= border_tolerance;
      if (exact_enough && size.area() <= max_area && width.cost * height.cost < best_cost) {
        best = size;
        best_cost = width.cost * height.cost;
      }
    }
  }
  if (best.width == 0) {
    throw InputError(
        fmt::format("the filters reach too far to pad a {}x{} frame with this border; use "
                    "border: {}",
                    image.width, image.height,
                    demand.allows_folding && border != Border::reflect
                        ? "reflect or wrap, which take these filters"
                        : "wrap, which takes any filter"));
  }
  return best;
}

}  // namespace fourcorner::filter
