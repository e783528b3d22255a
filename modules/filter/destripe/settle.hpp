#pragma once

// Decides once for a whole recording, from what its surveyed frames and their mean showed.

#include "filter/known.hpp"

namespace fourcorner::filter::destripe {

StripeModel model_of(const Finding& stripes);
/// Whether they are the same stripes, in any channel. Offsets and gains count as one.
bool are_alike(const Finding& a, const Finding& b);
Destripe stated_by(const Finding& stripes);

std::vector<Filter> settle(const Destripe& filter, const Sightings& sightings);

}  // namespace fourcorner::filter::destripe
