#pragma once

// Finds a better transform from the blocks, by reweighted least squares. A block counts for less
// the worse it fits, so a caption or a passer-by does not pull.

#include "algo/normal_equations.hpp"
#include "fourcorner/options.hpp"
#include "motion/align/blocks.hpp"

namespace fourcorner::motion {

/// How well a transform holds, as sums over the blocks' correlations.
struct Agreement {
  float compared;
  float agreeing;
  float sum;
  float squares;
  float approval;  ///< Each block has a vote of up to 1, whatever its contrast.
  float evidence;  ///< A block that fits very well has many votes here, as a lone bead needs.
  float doubt;     ///< It sums the squared evidence against, which shows what chance can do.
  float aa;
  float ab;
  float bb;

  static FOURCORNER_HD Agreement of(const Likeness& block, float r, float say) {
    const float evidence = std::copysign(std::log(1 - r * r), r);
    return {1,
            r > 0.5F ? 1.F : 0.F,
            r,
            r * r,
            say * r * std::abs(r),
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

  /// Returns how many standard deviations of chance the blocks agree by, all taken together.
  FOURCORNER_HD float by_all() const {
    return sum / std::sqrt(squares - sum * sum / algo::greater(compared, 1.F) + 0.2F);
  }
  /// Either some blocks agree very well, or nearly all a little, as in a dim frame. Unrelated
  /// pictures can agree in part, such as along a horizon, so it takes more where the whole does
  /// not.
  FOURCORNER_HD bool holds() const {
    const float by_some = evidence / std::sqrt(2 * doubt + 0.01F * compared + 0.25F);
    return by_some > (correlation() > 0.4F ? 10.F : 25.F) || by_all() > 7.5F;
  }
  FOURCORNER_HD bool is_likely() const { return correlation() > 0.25F && by_all() > 3; }
};

/// The unknowns are the factors of 1, x and y in the motion across, and then in that down.
struct FitSums {
  float matrix[3][6];  ///< Rows are a Tensor's entries, and columns 1, x, y, xx, xy and yy.
  float side[6];
  float aa;
  float bb;
  float scatter;
  float
      straying;  ///< It sums the logarithms of how far, squared, each block would move on its own.
  Agreement agreement;

  FOURCORNER_HD FitSums operator+(const FitSums& b) const {
    FitSums sum;
    FOURCORNER_UNROLL
    for (int j = 0; j < 6; ++j) {
      FOURCORNER_UNROLL
      for (int i = 0; i < 3; ++i) sum.matrix[i][j] = matrix[i][j] + b.matrix[i][j];
      sum.side[j] = side[j] + b.side[j];
    }
    sum.aa = aa + b.aa;
    sum.bb = bb + b.bb;
    sum.scatter = scatter + b.scatter;
    sum.straying = straying + b.straying;
    sum.agreement = agreement + b.agreement;
    return sum;
  }
  FOURCORNER_HD float information() const { return matrix[0][0] + matrix[2][0]; }
};

/// One guess while it is refined.
struct Fit {
  float step[6];       ///< The rounds so far add this to the transform, in the level's pixels.
  float gain;          ///< It scales the frame's brightness to the reference's.
  float straying = 0;  ///< Where the scene is alive, each block is so far off, squared, and none
                       ///< may hold the fit alone.
};

/// Where blocks lie: from the reference's middle, in halves of its longer side.
struct BlockPlaces {
  BlockPlaces(Extent reference, int level)
      : grid(blocks_of(Pyramid::size_at(reference, level))),
        pixel(1 << level),
        middle(middle_of(reference)),
        reach(algo::greater(middle.x, middle.y)),
        step(static_cast<float>(patch_side * pixel / reach)),
        first{static_cast<float>(step / 2 - middle.x / reach),
              static_cast<float>(step / 2 - middle.y / reach)} {}

  FOURCORNER_HD Spot at(int index) const {
    const int row = index / grid.width;
    return first + Spot{static_cast<float>(index % grid.width), static_cast<float>(row)} * step;
  }

  Extent grid;
  double pixel;
  Point<double> middle;
  double reach;
  float step;
  Spot first;
};

/// No pixel is trusted to place the block to less than the variance `least_error`.
FOURCORNER_HD FitSums weigh(const Block& block, Spot at, const Fit& fit, float least_error) {
  // A block with less than this share of the frame's variance holds little but rounding.
  constexpr float flat = 2e-5F;
  FitSums sums{};
  const Likeness& likeness = block.likeness;
  if (likeness.count < 32 || likeness.aa + likeness.bb <= flat * likeness.count) return sums;

  const Spot move{fit.step[0] + fit.step[1] * at.x + fit.step[2] * at.y,
                  fit.step[3] + fit.step[4] * at.x + fit.step[5] * at.y};
  const Tensor shared = block.shared * fit.gain;
  const Spot pull = block.slopes_b * fit.gain - block.slopes_a;
  const Spot left = pull + shared(move);
  const Tensor inverse = block.own.inverse(0.01F * block.own.trace() + 1e-9F);
  const float difference = likeness.aa + fit.gain * (fit.gain * likeness.bb - 2 * likeness.ab);
  // `noise` would be left if the block moved on its own, and the common motion adds `misfit`.
  const float noise =
      algo::greater(difference - pull.dot(inverse(pull)), 0.F) +
      algo::greater(least_error, fit.straying) * algo::greater(block.own.trace(), 0.F) +
      flat * likeness.count;
  const float misfit = left.dot(inverse(left));
  const float correlation = algo::clamp(likeness.correlation(flat), -0.99F, 0.99F);
  const float weight = likeness.count * std::sqrt(algo::greater(correlation, 0.F)) * noise /
                       algo::square(noise + misfit);

  const float powers[6]{1, at.x, at.y, at.x * at.x, at.x * at.y, at.y * at.y};
  FOURCORNER_UNROLL
  for (int j = 0; j < 6; ++j) {
    sums.matrix[0][j] = weight * shared.xx * powers[j];
    sums.matrix[1][j] = weight * shared.xy * powers[j];
    sums.matrix[2][j] = weight * shared.yy * powers[j];
    sums.side[j] = -weight * (j < 3 ? left.x : left.y) * powers[j % 3];
  }
  sums.aa = weight * likeness.aa;
  sums.bb = weight * likeness.bb;
  sums.scatter = weight * weight * left.dot(left);
  // A straight edge agrees with any slide along it, so it has little say in which guess is best.
  const float roundness =
      4 * algo::greater(block.own.xx * block.own.yy - algo::square(block.own.xy), 0.F) /
      (algo::square(block.own.trace()) + 1e-18F);
  sums.agreement = Agreement::of(likeness, correlation, 0.15F + 0.85F * roundness);
  sums.straying = std::log(misfit / (block.own.trace() + 1e-9F) + 1e-3F);
  return sums;
}

/// Adds to `step` the best mix of N motions, each given by its six factors.
template <int N>
FOURCORNER_HD void solve_in(const float (&motions)[N][6], const FitSums& sums, float (&step)[6]) {
  algo::NormalEquations<N> equations;
  float mix[N]{};
  FOURCORNER_UNROLL
  for (int k = 0; k < 6; ++k) {
    FOURCORNER_UNROLL
    for (int i = 0; i < N; ++i) {
      if (motions[i][k] == 0) continue;
      mix[i] += motions[i][k] * sums.side[k];
      FOURCORNER_UNROLL
      for (int l = 0; l < 6; ++l) {
        const int power = k % 3 + l % 3 + (k % 3 != 0 && l % 3 != 0 ? 1 : 0);
        FOURCORNER_UNROLL
        for (int j = 0; j <= i; ++j)
          equations.at[i][j] += motions[i][k] * motions[j][l] * sums.matrix[k / 3 + l / 3][power];
      }
    }
  }
  equations.factor(1e-3F * sums.information());
  equations.solve(mix);
  FOURCORNER_UNROLL
  for (int k = 0; k < 6; ++k) {
    FOURCORNER_UNROLL
    for (int i = 0; i < N; ++i) step[k] += mix[i] * motions[i][k];
    // The slopes say nothing about what lies further off.
    step[k] = algo::clamp(step[k], -2.5F, 2.5F);
  }
}

FOURCORNER_HD void improve(AlignModel model, const FitSums& sums, Fit& fit) {
  const bool has_signal = sums.information() > 0 && sums.aa > 0 && sums.bb > 0;
  if (!has_signal) return;
  fit.gain = std::sqrt(sums.aa / sums.bb);
  fit.straying = 4 * std::exp(sums.straying / sums.agreement.compared) - 4e-3F;
  if (model == AlignModel::shift) return solve_in<2>({{1}, {0, 0, 0, 1}}, sums, fit.step);
  if (model == AlignModel::rigid)
    return solve_in<3>({{1}, {0, 0, 0, 1}, {0, 0, -1, 0, 1}}, sums, fit.step);
  if (model == AlignModel::similarity)
    return solve_in<4>({{1}, {0, 0, 0, 1}, {0, 0, -1, 0, 1}, {0, 1, 0, 0, 0, 1}}, sums, fit.step);
  solve_in<6>({{1}, {0, 0, 0, 1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 0, 1}, {0, 0, 0, 0, 0, 1}}, sums,
              fit.step);
}

/// Moves the fit's step into the transform.
FOURCORNER_HD void take_step(AlignModel model, const BlockPlaces& places, Fit& fit,
                             Affine& transform) {
  const float(&step)[6] = fit.step;
  const double slope = places.pixel / places.reach;
  Affine change{1 + step[1] * slope, step[2] * slope,     step[0] * places.pixel,
                step[4] * slope,     1 + step[5] * slope, step[3] * places.pixel};
  if (model == AlignModel::rigid) change = change * Affine::zoom(1 / std::sqrt(change.area()));
  transform = transform * change.about(places.middle);
  fit = {{}, fit.gain, fit.straying};
}

/// Does one round for each of `count` guesses. A pass's last round is given `transforms` to move.
template <class Executor>
void fit_blocks(Executor& executor, AlignModel model, BlockPlaces places, const Block* blocks,
                float least_error, int count, Fit* fits, FitSums* sums, Affine* transforms) {
  constexpr int row = 256;
  const int each = places.grid.width * places.grid.height;
  executor.reduce_each(
      nullptr, count, {algo::lesser(each, row), algo::ceil_div(each, row)},
      [=] FOURCORNER_DEVICE(int guess, int x, int y) {
        const int index = y * row + x;
        return index < each
                   ? weigh(blocks[guess * each + index], places.at(index), fits[guess], least_error)
                   : FitSums{};
      },
      sums,
      [=] FOURCORNER_DEVICE(int guess) {
        Fit fit = fits[guess];
        improve(model, sums[guess], fit);
        if (transforms != nullptr) take_step(model, places, fit, transforms[guess]);
        fits[guess] = fit;
      });
}

}  // namespace fourcorner::motion
