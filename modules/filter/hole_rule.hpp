#pragma once

#include <cfloat>

#include "algo/fill_values.hpp"
#include "algo/image_view.hpp"
#include "core/frame_layout.hpp"
#include "fourcorner/options.hpp"

namespace fourcorner::filter {

/// What makes a pixel of one frame a hole.
struct HoleRule {
  HoleRule(const Missing& missing, const FrameLayout& layout, const algo::Image& image) {
    if (missing.rule == MissingRule::none) return;
    of_bands = layout.bands.present;
    by_nan = image.is_float() && !layout.lacks_nan;
    const bool is_automatic = missing.rule == MissingRule::automatic;
    has_fills = is_automatic && image.is_float();
    if (is_automatic) alpha = layout.alpha_of(image.channels);
    value = is_automatic ? layout.no_data.value_or(NAN) : missing.value;
    if (image.depth != algo::Depth::f32 || !std::isfinite(value)) return;
    // Files often give the lowest float with too few digits.
    const bool is_limit = std::abs(value) > 0.99999 * FLT_MAX;
    value = is_limit ? std::copysign(FLT_MAX, value) : static_cast<float>(value);
  }

  bool any() const { return by_nan || alpha >= 0 || !std::isnan(value); }

  bool of_bands = false;
  bool has_fills = false;  ///< The usual fill values count as NaN does.
  bool by_nan = false;
  int alpha = -1;      ///< The channel that is 0 in holes.
  double value = NAN;  ///< NaN for none, since no sample equals that.
};

}  // namespace fourcorner::filter
