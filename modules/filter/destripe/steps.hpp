#pragma once

// Stripes are fitted to the steps from each pixel to the next across them. A step counts inversely
// to the picture's activity around it, so a patch of sky outweighs all the foliage. Each round of
// the fit uncovers more of the calm areas, and weighs again.

#include "filter/destripe/integrate.hpp"
#include "filter/destripe/slant.hpp"
#include "filter/robust_range.hpp"

namespace fourcorner::filter::destripe {

/// What both fits work on. The image is on the unit scale, with NaN where there is no data.
struct Workspace {
  Grid<float> image;
  Grid<float> steps;    ///< The fit so far leaves these steps; 0 where there is no data.
  Grid<float> weights;  ///< A step's weight is 0 where there is no data.
  bool transposed;
  const Slant* slant;
  const UnitScale* scale;
  Mean* typical_step;
};

FOURCORNER_HD bool has_step(Grid<float> image, int x, int y) {
  return x + 1 < image.size.width && !std::isnan(image(x, y) + image(x + 1, y));
}

/// Stores a step, which may be NaN, and returns its term for `Workspace::typical_step`.
FOURCORNER_HD PartMean<float> keep_step(const Workspace& work, int x, int y, float step) {
  const bool is_known = !std::isnan(step);
  work.steps(x, y) = is_known ? step : 0;
  return is_known ? PartMean<float>{std::abs(step), 1} : PartMean<float>{};
}

/// `floor` is added to the activity, as a share of the typical step's square. Before the first
/// round the steps are mostly stripes, so only their changes along the lines count as activity.
template <bool IsFirst, class Executor>
void weigh_steps(Executor& executor, Workspace work, float floor, float own_share) {
  const Grid<float> steps = work.steps;
  executor.for_each(steps.size, 4, [=] FOURCORNER_DEVICE(int x, int y) {
    const float* const window = &steps(algo::clamp(x - 1, 0, steps.size.width - 3),
                                       algo::clamp(y - 2, 0, steps.size.height - 5));
    float activity = 0;
    FOURCORNER_UNROLL
    for (int row = 0; row < (IsFirst ? 4 : 5); ++row) {
      const float* const at = window + row * std::ptrdiff_t{steps.size.width};
      for (int i = 0; i < 3; ++i)
        activity += algo::square(IsFirst ? at[i + steps.size.width] - at[i] : at[i]);
    }
    const auto typical = static_cast<float>(work.typical_step->sum) /
                         (static_cast<float>(work.typical_step->weight) + 1);
    const float variance = activity / (IsFirst ? 24 : 15) + floor * typical * typical + 1e-10F +
                           (IsFirst ? 0 : own_share * algo::square(steps(x, y)));
    work.weights(x, y) = has_step(work.image, x, y) ? 1 / variance : 0;
  });
}

template <class Executor>
void weigh_steps(Executor& executor, const Workspace& work, int round, float floor,
                 float own_share) {
  if (round == 0) return weigh_steps<true>(executor, work, floor, own_share);
  weigh_steps<false>(executor, work, floor, own_share);
}

/// Weighted sums of steps.
struct StepSum {
  float step = 0;
  float weight = 0;

  FOURCORNER_HD StepSum operator+(const StepSum& b) const {
    return {step + b.step, weight + b.weight};
  }
};

}  // namespace fourcorner::filter::destripe
