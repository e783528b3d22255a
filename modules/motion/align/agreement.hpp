#pragma once

#include "motion/patch.hpp"

namespace fourcorner::motion {

/// How well a transform holds, as sums over the blocks' correlations.
struct Agreement {
  float compared;
  float agreeing;
  float sum;
  float squares;
  float approval;  ///< Each block has a vote of up to 1, whatever its contrast.
  float evidence;  ///< Here one that fits very well has many, as a bead on a dark ground must.
  float doubt;     ///< The squares of the evidence against, which tell what chance can do.
  float aa;
  float ab;
  float bb;

  static FOURCORNER_HD Agreement of(const Likeness& block, float r) {
    const float evidence = std::copysign(std::log(1 - r * r), r);
    return {1,
            r > 0.5F ? 1.F : 0.F,
            r,
            r * r,
            r * std::abs(r),
            evidence,
            r < 0 ? evidence * evidence : 0,
            block.aa,
            block.ab,
            block.bb};
  }

  FOURCORNER_HD Agreement operator+(const Agreement& b) const {
    return {compared + b.compared,
            agreeing + b.agreeing,
            sum + b.sum,
            squares + b.squares,
            approval + b.approval,
            evidence + b.evidence,
            doubt + b.doubt,
            aa + b.aa,
            ab + b.ab,
            bb + b.bb};
  }

  FOURCORNER_HD float correlation() const { return ab / std::sqrt(aa * bb + 1e-30F); }

  /// Either some blocks agree very well, or nearly all a little, as in a dim frame. Both are
  /// counted in standard deviations of chance. Unrelated pictures can agree in part, such as along
  /// a horizon, so it takes more where the whole does not.
  FOURCORNER_HD bool holds() const {
    const float by_some = evidence / std::sqrt(2 * doubt + 0.01F * compared + 0.25F);
    const float by_all = sum / std::sqrt(squares - sum * sum / algo::greater(compared, 1.F) + 0.2F);
    return by_some > (correlation() > 0.4F ? 10.F : 25.F) || by_all > 7.5F;
  }
};

}  // namespace fourcorner::motion
