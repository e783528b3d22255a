#pragma once

#include <span>

#include "fourcorner/algo/basics.hpp"
#include "fourcorner/options.hpp"

namespace fourcorner::filter {

/// The cheapest transform size that keeps the border promise. Throws InputError if there is none.
algo::Extent padded_size(std::span<const Filter> filters, algo::Extent image, Border border);

}  // namespace fourcorner::filter
