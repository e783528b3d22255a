#pragma once

#include <vector>

#include "algo/border.hpp"
#include "fourcorner/filters.hpp"

namespace fourcorner::filter {

/// Neighbouring linear filters, which share one transform pair.
struct LinearPlan {
  std::vector<Filter> filters;
  algo::Padding padding;
  double mean_weight = 0;  ///< This much of the input's mean is added to the result.
  bool gain_is_real = true;
  bool estimates_margin = false;  ///< See WienerOperator.
};

bool is_linear(const Filter& filter);

/// A pure function of its arguments, so that both back ends pad alike.
LinearPlan plan_linear(std::vector<Filter> filters, algo::Extent image, Border border);

}  // namespace fourcorner::filter
