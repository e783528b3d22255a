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

/// What the steps say of the streaks and of the picture.
struct StreakSums {
  Mean size{};
  Mean variance{};  ///< The streaks' steps vary by what a cell shares with the one two bands on.
  Mean grain{};     ///< Neighbouring steps correlate by this, which is -0.5 for white noise.
};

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

template <class Executor>
void measure_streaks(Executor& executor, Grid<Link> cells, const Slant* slant, StreakSums* sums) {
  executor.reduce(
      cells.size,
      [=] FOURCORNER_DEVICE(int column, int band) {
        const Link cell = cells(column, band);
        return cell.weight > 0 ? Mean{std::abs(cell.step), 1} : Mean{};
      },
      &sums->size);
  executor.reduce(
      {cells.size.width, cells.size.height - 2},
      [=] FOURCORNER_DEVICE(int column, int band) {
        const RowBands bands{*slant, streak_rows};
        const int further = bands.column_of(column + bands.first_line(band), band + 2);
        if (further < 0) return Mean{};
        const Link a = cells(column, band);
        const Link b = cells(further, band + 2);
        const auto limit = static_cast<float>(3 * sums->size.value());
        const float weight = algo::lesser(a.weight, b.weight);
        return Mean{
            weight * algo::clamp(a.step, -limit, limit) * algo::clamp(b.step, -limit, limit),
            weight};
      },
      &sums->variance);
  fill(executor, Grid<Mean>{&sums->grain, {1, 1}}, Mean{});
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
void smooth_along(Executor& executor, StreakFit fit, Grid<Link> cells, const StreakSums* sums,
                  int lines) {
  constexpr int threads = 64;
  executor.for_each(
      {threads, algo::ceil_div(lines, threads)}, 8 * cells.size.height,
      [=] FOURCORNER_DEVICE(int lane, int group) {
        constexpr float length = 60;
        const int line = group * threads + lane;
        const RowBands bands{*fit.work.slant, streak_rows};
        const Span crossed = bands.crossed_by(line);
        const float variance = algo::greater(static_cast<float>(sums->variance.value()), 1e-10F);
        // Where the picture is mostly grain, to take too much costs no detail.
        const float grain = algo::ramp(-static_cast<float>(sums->grain.value()), 0.18F, 0.35F);
        const float trust = variance * 0.5F * std::pow(500.F, grain);
        // Streaks change the brightness by a fifth or so. Beyond that, a step is an edge.
        const float edge = 2.25F * variance + algo::square(0.2F);
        constexpr float link = length / (2 * streak_rows);
        constexpr float prior = streak_rows / (2 * length);
        Belief above;
        for (int band = crossed.first; band < crossed.end; ++band) {
          Link& cell = cells(bands.column_of(line, band), band);
          const float weight =
              trust * cell.weight / (1 + algo::square(cell.step * cell.step / edge));
          const float total = above.weight + weight + prior;
          cell = {(above.weight * above.value + weight * cell.step) / total, total};
          above = {cell.step, total * link / (total + link)};
        }
        float below = 0;
        for (int band = crossed.end - 1; band >= crossed.first; --band) {
          const int column = bands.column_of(line, band);
          const Link cell = cells(column, band);
          const float pull = band + 1 == crossed.end ? 0 : link / (link + cell.weight);
          fit.smooth(column, band) = below = algo::mix(cell.step, below, pull);
        }
      });
}

template <class Executor>
void link_cells(Executor& executor, Grid<float> smooth, float weight, Grid<Link> links) {
  executor.for_each(links.size, [=] FOURCORNER_DEVICE(int column, int band) {
    links(column, band) = {smooth(column, band), weight};
  });
}

template <class Executor>
void remove_streaks(Executor& executor, StreakFit fit, const float* amount, double* squares) {
  const Grid<float> image = fit.work.image;
  executor.reduce(
      image.size,
      [=] FOURCORNER_DEVICE(int x, int y) {
        const float streak = *amount * interpolate(fit.smooth, fit.rows[y], x);
        const float change = lifted(image(x, y), *fit.work.scale) * (std::exp(-streak) - 1);
        image(x, y) += change;
        return std::isnan(change) ? 0.0 : change * change;
      },
      squares);
}

template <class Executor>
class Streaks {
 public:
  Streaks(Extent size, const Destripe& filter)
      : strength_(static_cast<float>(filter.strength)),
        rows_(algo::greater(size.width, size.height)),
        cells_(size, table_size),
        smooth_(size, table_size) {}

  void remove(Executor& executor, const Workspace& work, const float* amount, double* squares) {
    constexpr int rounds = 3;
    const StreakFit fit{work, rows_.data(), smooth_.grid(work.transposed)};
    const Grid<Link> cells = cells_.grid(work.transposed);
    start_fit(executor, fit);
    for (int round = 0; round < rounds; ++round) {
      take_streak_steps(executor, fit);
      weigh_steps(executor, work, round, 1, 0.1F);
      sum_cells(executor, fit, cells);
      if (round == 0) {
        measure_streaks(executor, cells, work.slant, sums_.data());
      } else {
        measure_grain(executor, work, &sums_.data()->grain);
      }
      smooth_along(executor, fit, cells, sums_.data(), Slant::max_lines(work.image.size));
    }
    const float widest = 10 * strength_;
    link_cells(executor, fit.smooth, widest * widest, cells);
    integrate(executor, cells, static_cast<int>(5 * widest), fit.smooth);
    remove_streaks(executor, fit, amount, squares);
  }

 private:
  static Extent table_size(Extent image) { return RowBands::table_size(image, streak_rows); }

  float strength_;
  Buffer<Executor, CellPlace> rows_;
  TurnableGrid<Executor, Link> cells_;
  TurnableGrid<Executor, float> smooth_;
  Buffer<Executor, StreakSums> sums_{1};
};

}  // namespace fourcorner::filter::destripe
