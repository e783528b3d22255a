#pragma once

#include <span>

#include "algo/basics.hpp"
#include "fourcorner/options.hpp"

namespace fourcorner::filter {

/// What the filters that have a kernel, not a formula, need.
struct KernelDemand {
  algo::Extent margin{};
  double amplification = 1;    ///< Of the other filters' errors.
  bool allows_folding = true;  ///< Whether one period of a periodic extension is margin enough.
};

/// The cheapest transform size that keeps the border promise. Throws InputError if there is none.
algo::Extent padded_size(std::span<const Filter> filters, const KernelDemand& demand,
                         algo::Extent image, Border border);

}  // namespace fourcorner::filter
