#pragma once

// Streaks that fade along their length, such as shadows in a light sheet and curtains from an ion
// beam. They multiply, so the fit is to the logarithm. The steps are smoothed along each line, over
// a length that grows with the picture's activity there, and then summed across the lines.

#include "filter/destripe/steps.hpp"

namespace fourcorner::filter::destripe {

inline constexpr int streak_rows = 8;
/// This share of the range is added to all values, so that noise in the dark does not look huge.
inline constexpr float pedestal = 0.1F;

FOURCORNER_HD float lifted(float value, const UnitScale& scale) {
  return (value < scale.low ? 0 : value - scale.low) + pedestal;
}

/// Where a pixel lies among the cells of a table.
struct CellPlace {
  int band;
  float down;        ///< The next band has this share.
  int columns[2];    ///< These are the columns of x = 0 in both bands.
  float rightwards;  ///< The next column has this share.
};

FOURCORNER_HD float interpolate(Grid<float> table, const CellPlace& place, int x) {
  float in_band[2];
  for (int i = 0; i < 2; ++i) {
    const float* const at =
        &table(algo::clamp(x + place.columns[i], 0, table.size.width - 2), place.band + i);
    in_band[i] = algo::mix(at[0], at[1], place.rightwards);
  }
  return algo::mix(in_band[0], in_band[1], place.down);
}

struct StreakFit {
  Workspace work;
  CellPlace* rows;
  Grid<float> smooth;  ///< It holds the streaks' own steps.
};

/// The streaks' strength is measured over three times so many bands, and so many lines each way.
inline constexpr int patch_rows = 8;
inline constexpr int patch_reach = 16;

template <class Executor>
void start_fit(Executor& executor, StreakFit fit) {
  fill(executor, fit.smooth, 0.F);
  executor.for_each({fit.work.image.size.height, 1}, [=] FOURCORNER_DEVICE(int y, int /*y*/) {
    const RowBands bands{*fit.work.slant, streak_rows};
    const float place = algo::clamp((static_cast<float>(y) + 0.5F) / streak_rows - 0.5F, 0.F,
                                    static_cast<float>(fit.smooth.size.height - 1));
    const int band = algo::lesser(static_cast<int>(place), fit.smooth.size.height - 2);
    const double shift = bands.slant.shift(y);
    const auto whole = static_cast<int>(shift);
    fit.rows[y] = {band,
                   place - static_cast<float>(band),
                   {whole - bands.first_line(band), whole - bands.first_line(band + 1)},
                   static_cast<float>(shift - whole)};
  });
}

template <class Executor>
void take_streak_steps(Executor& executor, StreakFit fit) {
  const Grid<float> image = fit.work.image;
  executor.reduce(
      image.size,
      [=] FOURCORNER_DEVICE(int x, int y) {
        if (x + 1 == image.size.width) return keep_step(fit.work, x, y, NAN);
        const float left = lifted(image(x, y), *fit.work.scale);
        const float right = lifted(image(x + 1, y), *fit.work.scale);
        // The logarithm of their ratio, to within 1% up to a ratio of 2.
        const float half = (right - left) / (right + left);
        return keep_step(
            fit.work, x, y,
            2 * half * (1 + half * half / 3) - interpolate(fit.smooth, fit.rows[y], x));
      },
      fit.work.typical_step);
}

/// Each cell's whole step, and its weight.
template <class Executor>
void sum_cells(Executor& executor, StreakFit fit, Grid<Link> cells) {
  const Workspace work = fit.work;
  executor.for_each(cells.size, 4 * streak_rows, [=] FOURCORNER_DEVICE(int column, int band) {
    const Span rows = RowBands{*work.slant, streak_rows}.rows_of(band);
    StepSum sum;
    for (int y = rows.first; y < rows.end; ++y) {
      const CellPlace place = fit.rows[y];
      for (int side = 0; side < 2; ++side) {
        const int x = column - place.columns[band == place.band ? 0 : 1] - side;
        if (x < 0 || x >= work.image.size.width) continue;
        const float weight =
            work.weights(x, y) * (side == 0 ? 1 - place.rightwards : place.rightwards);
        sum = sum + StepSum{weight * work.steps(x, y), weight};
      }
    }
    cells(column, band) = {fit.smooth(column, band) + sum.step / (sum.weight + 1e-20F), sum.weight};
  });
}

/// Streaks may cover only a part of the picture, or be far stronger there.
template <class Executor>
void measure_streaks(Executor& executor, Grid<Link> cells, const Slant* slant, Grid<StepSum> sums,
                     Grid<float> variances, Mean* typical) {
  executor.for_each(sums.size, 16 * patch_rows, [=] FOURCORNER_DEVICE(int column, int row) {
    const RowBands bands{*slant, streak_rows};
    StepSum sum;
    for (int band = row * patch_rows;
         band < algo::lesser((row + 1) * patch_rows, cells.size.height - 2); ++band) {
      const int further = bands.column_of(column + bands.first_line(band), band + 2);
      if (further < 0) continue;
      const Link a = cells(column, band);
      const Link b = cells(further, band + 2);
      const float weight = algo::lesser(a.weight, b.weight);
      sum = sum + StepSum{weight * a.step * b.step, weight};
    }
    sums(column, row) = sum;
  });
  executor.reduce(
      variances.size,
      [=] FOURCORNER_DEVICE(int column, int row) {
        // A mean of roots lets the many lines of a curtain count, and not the one edge of a thing.
        StepSum roots;
        for (int x = algo::greater(column - patch_reach, 0);
             x <= algo::lesser(column + patch_reach, sums.size.width - 1); ++x) {
          const StepSum sum = sums(x, algo::greater(row - 1, 0)) + sums(x, row) +
                              sums(x, algo::lesser(row + 1, sums.size.height - 1));
          if (sum.weight <= 0) continue;
          roots = roots +
                  StepSum{std::copysign(std::sqrt(std::abs(sum.step) / sum.weight), sum.step), 1};
        }
        variances(column, row) =
            algo::square(1.25F * algo::greater(roots.step, 0.F) / (roots.weight + 1e-6F)) + 1e-10F;
        return Mean{roots.weight * variances(column, row), roots.weight};
      },
      typical);
}

template <class Executor>
void measure_grain(Executor& executor, Workspace work, Mean* grain) {
  executor.reduce(
      {work.steps.size.width - 1, work.steps.size.height / 4},
      [=] FOURCORNER_DEVICE(int x, int row) {
        const int y = 4 * row;
        const float here = std::sqrt(work.weights(x, y)) * work.steps(x, y);
        return Mean{here * std::sqrt(work.weights(x + 1, y)) * work.steps(x + 1, y), here * here};
      },
      grain);
}

/// Along each line, minimises the sum of weight (step - smooth)^2 under a prior that lets a streak
/// fade over about `length` pixels.
template <class Executor>
void smooth_along(Executor& executor, StreakFit fit, Grid<Link> cells, Grid<float> variances,
                  const Mean* typical, const Mean* grain_sums, int lines) {
  constexpr int threads = 64;
  executor.for_each(
      {threads, algo::ceil_div(lines, threads)}, 8 * cells.size.height,
      [=] FOURCORNER_DEVICE(int lane, int group) {
        constexpr float length = 60;
        const int line = group * threads + lane;
        const RowBands bands{*fit.work.slant, streak_rows};
        const Span crossed = bands.crossed_by(line);
        // Where the picture is mostly grain, to take too much costs no detail.
        const float grain =
            grain_sums == nullptr
                ? 0
                : algo::ramp(-static_cast<float>(grain_sums->value()), 0.18F, 0.35F);
        const float boldness = 0.5F * std::pow(500.F, grain);
        // Busy parts hide their streaks, and are taken to have half of the usual ones.
        const float least = static_cast<float>(typical->value()) / 2;
        constexpr float link = length / (2 * streak_rows);
        constexpr float prior = streak_rows / (2 * length);
        // Several cells are loaded at once, since a GPU's thread mostly waits for them.
        constexpr int batch = 8;
        int columns[batch];
        Link own[batch];
        float spreads[batch];
        Belief above;
        for (int first = crossed.first; first < crossed.end; first += batch) {
          FOURCORNER_UNROLL
          for (int i = 0; i < batch; ++i) {
            const int band = algo::lesser(first + i, crossed.end - 1);
            columns[i] = line - bands.first_line(band);
            own[i] = cells(columns[i], band);
            spreads[i] = algo::greater(variances(columns[i], band / patch_rows), least);
          }
          FOURCORNER_UNROLL
          for (int i = 0; i < batch; ++i) {
            if (first + i >= crossed.end) break;
            // A step far beyond the streaks around it, and beyond a quarter, is an edge.
            const float excess =
                algo::quotient(algo::square(own[i].step), 9 * spreads[i] + algo::square(0.25F));
            const float weight =
                algo::quotient(boldness * spreads[i] * own[i].weight, 1 + excess * excess);
            const float total = above.weight + weight + prior;
            above = {algo::quotient(above.weight * above.value + weight * own[i].step, total),
                     algo::quotient(total * link, total + link)};
            cells(columns[i], first + i) = {above.value, total};
          }
        }
        float below = 0;
        for (int last = crossed.end - 1; last >= crossed.first; last -= batch) {
          FOURCORNER_UNROLL
          for (int i = 0; i < batch; ++i) {
            const int band = algo::greater(last - i, crossed.first);
            columns[i] = line - bands.first_line(band);
            own[i] = cells(columns[i], band);
          }
          FOURCORNER_UNROLL
          for (int i = 0; i < batch; ++i) {
            if (last - i < crossed.first) break;
            const float pull =
                last - i + 1 == crossed.end ? 0 : algo::quotient(link, link + own[i].weight);
            fit.smooth(columns[i], last - i) = below = algo::mix(own[i].step, below, pull);
          }
        }
      });
}

template <class Executor>
void link_cells(Executor& executor, Grid<float> smooth, const float* strength, Grid<Link> links) {
  executor.for_each(links.size, [=] FOURCORNER_DEVICE(int column, int band) {
    links(column, band) = {smooth(column, band), algo::square(10 * *strength)};
  });
}

template <class Executor>
void remove_streaks(Executor& executor, StreakFit fit, double* squares) {
  const Grid<float> image = fit.work.image;
  executor.reduce(
      image.size,
      [=] FOURCORNER_DEVICE(int x, int y) {
        const float streak = interpolate(fit.smooth, fit.rows[y], x);
        const float change = lifted(image(x, y), *fit.work.scale) * (std::exp(-streak) - 1);
        image(x, y) += change;
        return std::isnan(change) ? 0.0 : change * change;
      },
      squares);
}

template <class Executor>
class Streaks {
 public:
  explicit Streaks(Extent size)
      : rows_(algo::greater(size.width, size.height)),
        cells_(size, table_size),
        smooth_(size, table_size),
        sums_(size, patches),
        variances_(size, patches) {}

  void remove(Executor& executor, const Workspace& work, const float* strength, double* squares) {
    constexpr int rounds = 3;
    const StreakFit fit{work, rows_.data(), smooth_.grid(work.transposed)};
    const Grid<Link> cells = cells_.grid(work.transposed);
    const Grid<float> variances = variances_.grid(work.transposed);
    start_fit(executor, fit);
    for (int round = 0; round < rounds; ++round) {
      take_streak_steps(executor, fit);
      weigh_steps(executor, work, round, 1, 0.1F);
      sum_cells(executor, fit, cells);
      if (round == 0) {
        measure_streaks(executor, cells, work.slant, sums_.grid(work.transposed), variances,
                        typical_.data());
      } else {
        measure_grain(executor, work, grain_.data());
      }
      smooth_along(executor, fit, cells, variances, typical_.data(),
                   round == 0 ? nullptr : grain_.data(), Slant::max_lines(work.image.size));
    }
    link_cells(executor, fit.smooth, strength, cells);
    integrate(executor, cells, 50, strength, fit.smooth);
    remove_streaks(executor, fit, squares);
  }

 private:
  static Extent table_size(Extent image) { return RowBands::table_size(image, streak_rows); }
  static Extent patches(Extent image) {
    return {table_size(image).width, algo::ceil_div(table_size(image).height, patch_rows)};
  }

  Buffer<Executor, CellPlace> rows_;
  TurnableGrid<Executor, Link> cells_;
  TurnableGrid<Executor, float> smooth_;
  TurnableGrid<Executor, StepSum> sums_;
  TurnableGrid<Executor, float> variances_;
  Buffer<Executor, Mean> grain_{1};
  Buffer<Executor, Mean> typical_{1};
};

}  // namespace fourcorner::filter::destripe
