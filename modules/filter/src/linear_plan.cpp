#include "fourcorner/filter/linear_plan.hpp"

#include <utility>

#include "fourcorner/algo/gain.hpp"
#include "padded_size.hpp"

namespace fourcorner::filter {
namespace {

/// Follows the mean through the chain, and returns what the gains alone would lose of it.
double lost_mean(const std::vector<Filter>& filters) {
  double wanted = 1;
  double passed = 1;
  const auto follow = [&](const auto& filter) {
    const double gain = algo::gain(filter, 0, 0);
    passed *= gain;
    if constexpr (requires { filter.keep_mean; }) {
      if (filter.keep_mean) return;
    }
    wanted *= gain;
  };
  for (const Filter& filter : filters) std::visit(follow, filter);
  return wanted - passed;
}

}  // namespace

LinearPlan plan_linear(std::vector<Filter> filters, algo::Extent image, Border border) {
  const algo::Padding padding{image, padded_size(filters, image, border), border};
  const double mean_weight = lost_mean(filters);
  return {std::move(filters), padding, mean_weight};
}

}  // namespace fourcorner::filter
