#pragma once

#include <vector>

#include "algo/border.hpp"
#include "filter/descriptor.hpp"

namespace fourcorner::filter {

/// Neighbouring linear filters, which share one transform pair.
struct LinearPlan {
  std::vector<Filter> filters;
  algo::Padding padding;
  double mean_weight = 0;  ///< This much of the input's mean is added to the result.
  bool gain_is_real = true;
};

/// A pure function of its arguments, so that both back ends pad alike.
LinearPlan plan_linear(std::vector<Filter> filters, algo::Extent image, Border border);

/// Follows the mean through the chain, and returns what the gains alone would lose of it.
double lost_mean(const std::vector<Filter>& filters);

/// An image says nothing about a margin far wider than itself, so a huge PSF may as well wrap
/// round.
inline int estimated_margin(int wanted, int length) {
  return algo::lesser(wanted, algo::greater(length, 512));
}

}  // namespace fourcorner::filter
