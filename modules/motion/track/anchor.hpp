#pragma once

// A track is kept from drifting by its first patch, which is fitted with an affine warp and a gain.

#include "algo/normal_equations.hpp"
#include "motion/track/flow.hpp"

namespace fourcorner::motion {

struct Anchor {
  /// The patch has a rim of one pixel, which its slopes need.
  static constexpr int side = patch_side + 2;

  template <class Team>
  FOURCORNER_HD void take(Team team, const Level& level, Spot middle) {
    const Window window(level, middle);
    team.share(side * side, [&](int i) {
      const float* const at = window.corner + (i / side - 1) * window.stride + i % side - 1;
      pixels[i] = algo::mix(algo::mix(at[0], at[1], window.share.x),
                            algo::mix(at[window.stride], at[window.stride + 1], window.share.x),
                            window.share.y);
    });
  }

  template <class Team>
  FOURCORNER_HD auto load(Team team, int step, int offset = 0) const {
    return team.load(pixels + side + 1 + offset, side, step);
  }

  float pixels[side * side];
};

/// Inverse compositional Gauss-Newton. The unknowns are the six of the warp, a gain and an offset.
template <class Team>
class AnchorFit {
 public:
  FOURCORNER_HD AnchorFit(Team team, const Anchor& anchor, const Level& level)
      : team_(team), anchor_(anchor), level_(level) {}

  /// Improves `pose`, and returns the correlation there.
  FOURCORNER_HD float refine(Pose& pose) {
    float correlation = 0;
    for (int round = 0; round < 6; ++round) {
      if (!is_sound(pose)) return 0;
      const Likeness likeness = look(pose);
      if (likeness.count < least_pixels) return 0;
      correlation = likeness.correlation(flat_variance);
      if (correlation < 0.3F) return 0;
      if (round == 0) prepare(likeness);
      const Pose change = solve(likeness);
      pose = pose * change.inverse();
      if (Spot{change.x0, change.y0}.length() < 0.03F) break;
    }
    return is_sound(pose) ? correlation : 0;
  }

 private:
  using Values = typename Team::Values;
  static constexpr int unknowns = 8;

  /// Whether the patch stays within the level's margin.
  FOURCORNER_HD bool is_sound(const Pose& pose) const {
    constexpr float most = (Level::margin - 2) / patch_reach;
    return is_within({pose.x0, pose.y0}, level_.size, 0) && pose.area() > 0.1F &&
           std::abs(pose.xx) + std::abs(pose.xy) < most &&
           std::abs(pose.yx) + std::abs(pose.yy) < most;
  }

  /// Works out what each unknown does to the pixels of a step.
  FOURCORNER_HD void effects_at(int step, float mean, Values (&effects)[unknowns]) const {
    const Values across = (anchor_.load(team_, step, 1) - anchor_.load(team_, step, -1)) * 0.5F;
    const Values down =
        (anchor_.load(team_, step, Anchor::side) - anchor_.load(team_, step, -Anchor::side)) * 0.5F;
    const Values& witness = seen_[step];
    effects[0] = where_known(witness, Values{} + 1);
    effects[1] = where_known(witness, anchor_.load(team_, step) - mean);
    effects[2] = where_known(witness, across);
    effects[3] = where_known(witness, down);
    effects[4] = effects[2] * team_.x(step);
    effects[5] = effects[2] * team_.y(step);
    effects[6] = effects[3] * team_.x(step);
    effects[7] = effects[3] * team_.y(step);
  }

  FOURCORNER_HD Likeness look(const Pose& pose) {
    constexpr int margin = Level::margin;
    const float left = std::floor(pose.x0);
    const float top = std::floor(pose.y0);
    const float* const origin =
        level_.at(static_cast<int>(left) - margin, static_cast<int>(top) - margin);
    PairSums<Values> sums;
    for (int step = 0; step < Team::steps; ++step) {
      const Values x = team_.x(step);
      const Values y = team_.y(step);
      const Values rim = anchor_.load(team_, step, -Anchor::side - 1) +
                         anchor_.load(team_, step, Anchor::side + 1);
      seen_[step] = rim * 0.F + team_.sample(origin, level_.stride,
                                             x * pose.xx + y * pose.xy + (pose.x0 - left + margin),
                                             x * pose.yx + y * pose.yy + (pose.y0 - top + margin));
      sums.add(seen_[step], anchor_.load(team_, step), seen_[step]);
    }
    return Likeness::of(team_, sums);
  }

  FOURCORNER_HD void prepare(const Likeness& likeness) {
    Values sums[unknowns][unknowns]{};
    for (int step = 0; step < Team::steps; ++step) {
      Values effects[unknowns];
      effects_at(step, likeness.mean_a, effects);
      FOURCORNER_UNROLL
      for (int i = 0; i < unknowns; ++i) {
        FOURCORNER_UNROLL
        for (int j = 0; j <= i; ++j) sums[i][j] += effects[i] * effects[j];
      }
    }
    FOURCORNER_UNROLL
    for (int i = 0; i < unknowns; ++i) {
      FOURCORNER_UNROLL
      for (int j = 0; j <= i; ++j) equations_.at[i][j] = team_.sum(sums[i][j]);
    }
    // A patch hardly shows its shape, which changes slowly, so each frame has only a share in it.
    const float stiffness = 0.3F * (equations_.at[2][2] + equations_.at[3][3]);
    FOURCORNER_UNROLL
    for (int i = 4; i < unknowns; ++i) equations_.at[i][i] += stiffness;
    equations_.factor(0.02F * likeness.count);
  }

  FOURCORNER_HD Pose solve(const Likeness& likeness) const {
    const float gain = std::sqrt(likeness.aa / likeness.bb);
    Values sums[unknowns]{};
    for (int step = 0; step < Team::steps; ++step) {
      Values effects[unknowns];
      effects_at(step, likeness.mean_a, effects);
      const Values error =
          where_known(seen_[step], (seen_[step] - likeness.mean_b) * gain) - effects[1];
      FOURCORNER_UNROLL
      for (int i = 0; i < unknowns; ++i) sums[i] += effects[i] * error;
    }
    float change[unknowns];
    FOURCORNER_UNROLL
    for (int i = 0; i < unknowns; ++i) change[i] = team_.sum(sums[i]);
    equations_.solve(change);
    return {1 + change[4], change[5], change[2], change[6], 1 + change[7], change[3]};
  }

  Team team_;
  const Anchor& anchor_;
  const Level& level_;
  Values seen_[Team::steps];
  algo::NormalEquations<unknowns> equations_;
};

}  // namespace fourcorner::motion
