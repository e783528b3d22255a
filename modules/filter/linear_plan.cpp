#include "filter/linear_plan.hpp"

#include <utility>

#include "algo/gain.hpp"
#include "filter/padded_size.hpp"
#include "filter/taps.hpp"

namespace fourcorner::filter {
namespace {

double gain_at_zero(const Filter& filter) {
  const auto gain = [](const auto& each) {
    if constexpr (algo::HasFormula<decltype(each)>) return algo::gain(each, 0, 0);
    return 1.0;
  };
  const auto* convolve = std::get_if<Convolve>(&filter);
  return convolve != nullptr ? taps_of(*convolve).sum() : std::visit(gain, filter);
}

bool keeps_mean(const Filter& filter) {
  const auto keeps = [](const auto& each) {
    if constexpr (requires { each.keep_mean; }) return each.keep_mean;
    return false;
  };
  return std::holds_alternative<ImagejBandpass>(filter) || std::visit(keeps, filter);
}

}  // namespace

double lost_mean(const std::vector<Filter>& filters) {
  double wanted = 1;
  double passed = 1;
  for (const Filter& filter : filters) {
    const double gain = gain_at_zero(filter);
    passed *= gain;
    if (!keeps_mean(filter)) wanted *= gain;
  }
  return wanted - passed;
}

bool is_linear(const Filter& filter) {
  const auto has_formula = [](const auto& each) { return algo::HasFormula<decltype(each)>; };
  return std::holds_alternative<Convolve>(filter) || std::holds_alternative<Wiener>(filter) ||
         std::visit(has_formula, filter);
}

LinearPlan plan_linear(std::vector<Filter> filters, algo::Extent image, Border border) {
  LinearPlan plan;
  KernelDemand demand;
  for (const Filter& filter : filters) {
    if (const auto* convolve = std::get_if<Convolve>(&filter)) {
      const Taps taps = taps_of(*convolve);
      demand.margin.width += taps.size.width / 2;
      demand.margin.height += taps.size.height / 2;
      demand.amplification *= taps.magnitude();
      plan.gain_is_real = false;
    } else if (const auto* wiener = std::get_if<Wiener>(&filter)) {
      // Undoing a blur reaches several times as far as the blur did.
      const Taps taps = taps_of(wiener->psf);
      demand.margin.width += estimated_margin(3 * (taps.size.width - 1), image.width);
      demand.margin.height += estimated_margin(3 * (taps.size.height - 1), image.height);
      plan.gain_is_real = false;
      plan.estimates_margin = border == Border::reflect || border == Border::replicate;
    }
  }
  demand.allows_folding = !plan.estimates_margin;
  plan.padding = {image, padded_size(filters, demand, image, border), border};
  plan.mean_weight = lost_mean(filters);
  plan.filters = std::move(filters);
  return plan;
}

}  // namespace fourcorner::filter
