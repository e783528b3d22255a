#pragma once

// Whether there are stripes. A picture has long straight edges too, but only in places: stripes
// bend the profile across them the same way from one band of rows to the next nearly everywhere.
// Only signs count, so a strong edge is one vote. Every test is a ramp, not a switch, so stripes
// near the limit fade in and out of a video instead of flickering.

#include "filter/destripe/slant.hpp"
#include "filter/robust_range.hpp"

namespace fourcorner::filter::destripe {

inline constexpr int vote_rows = 32;
inline constexpr int lines_per_group = 32;
/// Fine stripes show over one pixel, and soft ones over three.
inline constexpr int scales = 2;

/// Sums along one line within one band.
struct Votes {
  float bend[scales];  ///< It sums the signs of the second differences.
  float light;         ///< Stripes that multiply leave the dark alone, so it has no say.
  float activity;      ///< It sums the sizes of the steps along the line.
};

/// The sums for a correlation.
struct Agreement {
  float ab = 0, aa = 0, bb = 0;

  FOURCORNER_HD void add(float a, float b) { *this = *this + Agreement{a * b, a * a, b * b}; }
  FOURCORNER_HD Agreement operator+(const Agreement& o) const {
    return {ab + o.ab, aa + o.aa, bb + o.bb};
  }
  FOURCORNER_HD float value() const { return ab / (std::sqrt(aa) * std::sqrt(bb) + 1e-6F); }
};

/// A whole line: its two halves, each as its even and its odd bands.
struct LineVotes {
  float bend[scales][2][2];
  float light;
  float activity[2];
};

struct LineEvidence {
  Mean agreeing{};    ///< This share of the groups of lines has halves that agree.
  Mean texture{};     ///< It is high if the activity differs from line to line, as in text.
  float between = 0;  ///< This is the product of the halves; `within` has those inside each.
  float within[2] = {};

  FOURCORNER_HD LineEvidence operator+(const LineEvidence& b) const {
    return {agreeing + b.agreeing,
            texture + b.texture,
            between + b.between,
            {within[0] + b.within[0], within[1] + b.within[1]}};
  }
};

/// How much of each kind to remove, from 0 to 1, and whether that is any.
struct StripeShares {
  float fixed;
  float streaks;
  int has_fixed;
  int has_streaks;
};

struct Stride {
  int across;
  int down;
};

/// The shortest step of whole pixels that stays within an eighth of a pixel of its line.
FOURCORNER_HD Stride stride_along(float slope) {
  int down = 1;
  const auto across = [&] { return -slope * static_cast<float>(down); };
  while (down < 8 && std::abs(across() - std::rint(across())) > 0.125F) ++down;
  return {static_cast<int>(std::rint(across())), down};
}

template <class Executor>
void collect_votes(Executor& executor, Grid<float> image, const Slant* slant,
                   const UnitScale* scale, Grid<Votes> votes) {
  executor.for_each(votes.size, 8 * vote_rows, [=] FOURCORNER_DEVICE(int column, int band) {
    constexpr int reach = 3;
    const RowBands bands{*slant, vote_rows};
    const Span rows = bands.rows_of(band);
    const double start = column + bands.first_line(band) - slant->shift(rows.first) + 0.5;
    const float dark = scale->low;
    const Stride stride = stride_along(bands.slant.slope);
    Votes sum{};
    for (int y = rows.first; y < algo::lesser(rows.end, image.size.height - stride.down); ++y) {
      const auto x =
          static_cast<int>(start - bands.slant.slope * static_cast<float>(y - rows.first));
      const int further = x + stride.across;
      if (x < reach || x + reach >= image.size.width || further < 0 || further >= image.size.width)
        continue;
      const float* const at = &image(x, y);
      const float along = std::abs(image(further, y + stride.down) - at[0]);
      if (std::isnan(along)) continue;
      const auto sign_over = [&](int step) {
        const float bend = (at[0] - at[-step]) + (at[0] - at[step]);
        return static_cast<float>(bend > 1e-6F) - static_cast<float>(bend < -1e-6F);
      };
      sum.bend[0] += sign_over(1);
      sum.bend[1] += sign_over(reach);
      sum.light += algo::clamp(at[0] - dark, 0.F, -dark);
      sum.activity += along;
    }
    votes(column, band) = sum;
  });
}

/// The share of the picture where a band agrees with the next.
template <class Executor>
void compare_bands(Executor& executor, Grid<Votes> votes, const Slant* slant, Mean* agreeing) {
  executor.reduce(
      {algo::ceil_div(votes.size.width, lines_per_group), algo::greater(votes.size.height - 1, 1)},
      [=] FOURCORNER_DEVICE(int group, int band) {
        if (band + 1 == votes.size.height) return Mean{};
        const RowBands bands{*slant, vote_rows};
        const int lean = bands.first_line(band) - bands.first_line(band + 1);
        Agreement agreement[scales];
        float light = 0;
        for (int column = group * lines_per_group; column < (group + 1) * lines_per_group;
             ++column) {
          if (column + lean < 0 || algo::greater(column, column + lean) >= votes.size.width)
            continue;
          const Votes above = votes(column, band);
          const Votes below = votes(column + lean, band + 1);
          for (int i = 0; i < scales; ++i) agreement[i].add(above.bend[i], below.bend[i]);
          light += algo::lesser(above.light, below.light);
        }
        const float mean = (agreement[0].value() + agreement[1].value()) / 2;
        return Mean{light * algo::ramp(mean, 0.05F, 0.25F), light};
      },
      agreeing);
}

template <class Executor>
void sum_lines(Executor& executor, Grid<Votes> votes, const Slant* slant, Grid<LineVotes> lines) {
  executor.for_each(lines.size, [=] FOURCORNER_DEVICE(int line, int /*y*/) {
    const RowBands bands{*slant, vote_rows};
    const Span crossed = bands.crossed_by(line);
    const auto at = [&](int band) { return votes(bands.column_of(line, band), band); };
    LineVotes sum{};
    for (int band = crossed.first; band < crossed.end; ++band) sum.light += at(band).light;
    float passed = 0;
    for (int band = crossed.first; band < crossed.end; ++band) {
      const Votes here = at(band);
      const int half = 2 * passed + here.light < sum.light ? 0 : 1;
      passed += here.light;
      for (int i = 0; i < scales; ++i) sum.bend[i][half][band % 2] += here.bend[i];
      sum.activity[half] += here.activity;
    }
    lines(line, 0) = sum;
  });
}

FOURCORNER_HD LineEvidence evidence_in(const LineVotes* lines, int count) {
  LineEvidence evidence;
  Agreement halves[scales];
  float light = 0;
  float activity[2] = {};
  float joint_activity = 0;
  float lit = 0;
  for (const LineVotes* line = lines; line < lines + count; ++line) {
    if (line->light == 0) continue;
    for (int i = 0; i < scales; ++i) {
      const auto& bend = line->bend[i];
      halves[i].add(bend[0][0] + bend[0][1], bend[1][0] + bend[1][1]);
      for (int half = 0; half < 2; ++half)
        evidence.within[half] += 4 * bend[half][0] * bend[half][1];
    }
    light += line->light;
    for (int half = 0; half < 2; ++half) activity[half] += line->activity[half];
    joint_activity += line->activity[0] * line->activity[1];
    ++lit;
  }
  evidence.between = halves[0].ab + halves[1].ab;
  const float agreement = (halves[0].value() + halves[1].value()) / 2;
  evidence.agreeing = {light * algo::ramp(agreement, 0.2F, 0.5F), light};
  if (activity[0] * activity[1] > 0) {
    const float texture = lit * joint_activity / (activity[0] * activity[1]) - 1;
    evidence.texture = {light * algo::lesser(texture, 1.F), light};
  }
  return evidence;
}

template <class Executor>
void compare_halves(Executor& executor, Grid<LineVotes> lines, LineEvidence* evidence) {
  executor.reduce(
      {algo::ceil_div(lines.size.width, lines_per_group), 1},
      [=] FOURCORNER_DEVICE(int group, int /*y*/) {
        const int first = group * lines_per_group;
        return evidence_in(&lines(first, 0),
                           algo::lesser(lines_per_group, lines.size.width - first));
      },
      evidence);
}

template <class Executor>
void give_shares(Executor& executor, const Mean* bands, const LineEvidence* lines, Extent image,
                 StripeModel model, StripeShares* shares) {
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
    const float no_text = 1 - algo::ramp(static_cast<float>(lines->texture.value()), 0.1F, 0.2F);
    // The halves' correlation, had they no noise: 1 for stripes that do not fade.
    const float steadiness = lines->between / std::sqrt(algo::greater(lines->within[0], 1.F)) /
                             std::sqrt(algo::greater(lines->within[1], 1.F));
    // In a small picture, the best of all directions may well agree by chance.
    const float chance = 20 / std::sqrt(static_cast<float>(image.area()));
    const auto beyond_chance = [&](const Mean& share) {
      return no_text * algo::ramp(static_cast<float>(share.value()) - chance, 0.68F, 0.8F);
    };
    float fixed = beyond_chance(lines->agreeing);
    float streaks = beyond_chance(*bands);
    if (model == StripeModel::automatic) {
      const float steady = algo::ramp(steadiness, 0.55F, 0.75F);
      streaks *= 1 - steady * fixed;
      fixed *= algo::greater(steady, 1 - streaks);
    } else {
      const float either = algo::greater(fixed, streaks);
      streaks = model == StripeModel::streak ? either : 0;
      fixed = either - streaks;
    }
    *shares = {fixed, streaks, fixed > 0 ? 1 : 0, streaks > 0 ? 1 : 0};
  });
}

template <class Executor>
class Evidence {
 public:
  explicit Evidence(Extent size)
      : votes_(size, [](Extent image) { return RowBands::table_size(image, vote_rows); }),
        lines_({Slant::max_lines(size), 1}) {}

  void weigh(Executor& executor, Grid<float> image, bool transposed, const Slant* slant,
             const UnitScale* scale, StripeModel model, StripeShares* shares) {
    const Grid<Votes> votes = votes_.grid(transposed);
    collect_votes(executor, image, slant, scale, votes);
    compare_bands(executor, votes, slant, bands_.data());
    sum_lines(executor, votes, slant, lines_.grid());
    compare_halves(executor, lines_.grid(), halves_.data());
    give_shares(executor, bands_.data(), halves_.data(), image.size, model, shares);
  }

 private:
  TurnableGrid<Executor, Votes> votes_;
  GridBuffer<Executor, LineVotes> lines_;
  Buffer<Executor, Mean> bands_{1};
  Buffer<Executor, LineEvidence> halves_{1};
};

}  // namespace fourcorner::filter::destripe
