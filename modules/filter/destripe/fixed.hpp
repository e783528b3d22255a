#pragma once

// Stripes that run the whole length of their lines. Each line has one value, and a pixel gets that
// times a response which is straight in its brightness: flat for offsets, and rising from the black
// level for gains. The fit finds both, so a dark background with no stripes gets none.

#include "filter/destripe/steps.hpp"

namespace fourcorner::filter::destripe {

/// A slanted stripe crosses each row at another fraction of a pixel, so the lines lie this many to
/// a pixel. Rows with the same fraction form a family.
inline constexpr int families = 8;
inline constexpr int fixed_band_rows = 64;

/// The pixel x of a row lies on the line x + shift of its family.
struct RowPlace {
  int shift;
  int family;
};

struct Response {
  float at_mean;
  float slope;

  FOURCORNER_HD float at(float value) const { return algo::greater(at_mean + slope * value, 0.F); }
  FOURCORNER_HD float without(float value, float stripe) const {
    return value - stripe * at(value) / algo::greater(1 + slope * stripe, 0.2F);
  }
  /// Returns 0 for offsets, and 1 for gains from the darkest value.
  FOURCORNER_HD float contrast(float low) const {
    return (at(low + 1) - at(low)) / (at(low + 1) + at(low) + 1e-20F);
  }
};

/// The sums for regressing the remaining steps on the stripes' own steps, against brightness.
struct ResponseSums {
  double ss = 0, ssb = 0, ssbb = 0, sr = 0, srb = 0;

  FOURCORNER_HD ResponseSums operator+(const ResponseSums& b) const {
    return {ss + b.ss, ssb + b.ssb, ssbb + b.ssbb, sr + b.sr, srb + b.srb};
  }
};

struct LineSums {
  StepSum sum;
  float count;

  FOURCORNER_HD LineSums operator+(const LineSums& b) const {
    return {sum + b.sum, count + b.count};
  }
};

struct FixedFit {
  Workspace work;
  RowPlace* rows;
  Grid<float> values;  ///< Each line of each family has one value.
  Response* response;

  FOURCORNER_HD const float* stripes_in(int y) const {
    return &values(rows[y].shift, rows[y].family);
  }
};

template <class Executor>
void start_fit(Executor& executor, FixedFit fit, StripeModel model) {
  fill(executor, fit.values, 0.F);
  executor.for_each({fit.work.image.size.height, 1}, [=] FOURCORNER_DEVICE(int y, int /*y*/) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): no shift is negative.
    const auto place = static_cast<int>(fit.work.slant->shift(y) * families + 0.5);
    fit.rows[y] = {place / families, place % families};
    if (y == 0)
      *fit.response = {1, model == StripeModel::offset ? 0 : 1 / (0.2F - fit.work.scale->low)};
  });
}

template <class Executor>
void take_fixed_steps(Executor& executor, FixedFit fit) {
  const Grid<float> image = fit.work.image;
  executor.reduce(
      image.size,
      [=] FOURCORNER_DEVICE(int x, int y) {
        if (x + 1 == image.size.width) return keep_step(fit.work, x, y, NAN);
        const float* const stripes = fit.stripes_in(y) + x;
        return keep_step(fit.work, x, y,
                         fit.response->without(image(x + 1, y), stripes[1]) -
                             fit.response->without(image(x, y), stripes[0]));
      },
      fit.work.typical_step);
}

/// The brightness of a step's two pixels, without the stripes.
FOURCORNER_HD float level_at(const FixedFit& fit, int x, int y) {
  return fit.response->without(fit.work.image(x, y), fit.stripes_in(y)[x]) +
         fit.work.steps(x, y) / 2;
}

/// The table has a row for each family in each band.
template <class Executor>
void sum_bands(Executor& executor, FixedFit fit, Grid<LineSums> table) {
  executor.for_each(table.size, fixed_band_rows / 2, [=] FOURCORNER_DEVICE(int column, int row) {
    const RowBands bands{*fit.work.slant, fixed_band_rows};
    const Span rows = bands.rows_of(row / families);
    const int line = column + bands.first_line(row / families);
    LineSums sums{};
    // Upright lines are all of the first family.
    const bool is_empty = bands.slant.slope == 0 && row % families != 0;
    const bool is_upright = bands.slant.slope == 0;
    const Response response = *fit.response;
    const auto term = [&](int x, int y, float stripe) {
      const float step = fit.work.steps(x, y);
      const float own = fit.work.weights(x, y);
      const float share = response.at(response.without(fit.work.image(x, y), stripe) + step / 2);
      return own == 0 ? LineSums{} : LineSums{{own * share * step, own * share * share}, 1};
    };
    int y = is_empty || (is_upright && line >= bands.slant.image.width) ? rows.end : rows.first;
    // Without a test between them, a GPU loads several rows at once.
    constexpr int batch = 8;
    for (; is_upright && y + batch <= rows.end; y += batch) {
      const float stripe = fit.values(line, 0);
      FOURCORNER_UNROLL
      for (int i = 0; i < batch; ++i) sums = sums + term(line, y + i, stripe);
    }
    for (; y < rows.end; ++y) {
      const int x = line - fit.rows[y].shift;
      if (fit.rows[y].family == row % families && x >= 0 && x < bands.slant.image.width)
        sums = sums + term(x, y, fit.stripes_in(y)[x]);
    }
    table(column, row) = sums;
  });
}

/// Each line's whole step: what the fit has already, and what it has left.
template <class Executor>
void sum_families(Executor& executor, FixedFit fit, Grid<LineSums> table, Grid<LineSums> lines) {
  executor.for_each(lines.size, 32, [=] FOURCORNER_DEVICE(int line, int family) {
    const RowBands bands{*fit.work.slant, fixed_band_rows};
    const Span crossed = bands.crossed_by(line);
    LineSums sums{};
    for (int band = crossed.first; band < crossed.end; ++band) {
      sums = sums + table(bands.column_of(line, band), band * families + family);
    }
    if (line + 1 < lines.size.width)
      sums.sum.step += sums.sum.weight * (fit.values(line + 1, family) - fit.values(line, family));
    lines(line, family) = sums;
  });
}

/// Lines a fraction of a pixel apart have nearly the same step, so they share their evidence.
FOURCORNER_HD LineSums pooled(Grid<LineSums> lines, int line, int family) {
  LineSums sums{};
  for (int offset = -2; offset <= 2; ++offset) {
    const int place = line * families + family + offset;
    if (place < 0 || place >= lines.size.width * families) continue;
    const LineSums near = lines(place / families, place % families);
    const float share = offset == 0 ? 1 : (offset * offset == 1 ? 0.6F : 0.14F);
    sums = {sums.sum + StepSum{share * near.sum.step, share * near.sum.weight},
            sums.count + share * near.count};
  }
  return sums;
}

template <class Executor>
void link_lines(Executor& executor, Grid<LineSums> lines, const float* strength, Mean* typical,
                Grid<Link> links) {
  executor.reduce(
      lines.size,
      [=] FOURCORNER_DEVICE(int line, int family) {
        const LineSums sums = pooled(lines, line, family);
        if (sums.sum.weight <= 0) {
          links(line, family) = {0, 0};
          return Mean{};
        }
        // Neighbouring samples are alike, so however long a line is, it counts as 40 at most.
        const Link link{sums.sum.step / sums.sum.weight, sums.sum.weight / (1 + sums.count / 40)};
        links(line, family) = link;
        const double say = std::sqrt(link.weight * sums.count);
        return Mean{say * std::abs(link.step), say};
      },
      typical);
  executor.for_each(links.size, [=] FOURCORNER_DEVICE(int line, int family) {
    Link& link = links(line, family);
    const auto variance =
        static_cast<float>(algo::square(typical->value()) * algo::pi / 4) + 1e-20F;
    const float trust = link.weight * variance;
    // A step far beyond the others is an edge of the picture.
    const float excess = algo::square(link.step) / (20 * variance);
    link.weight = algo::square(*strength) * trust / (1 + trust / 1000) /
                  (1 + algo::square(algo::square(algo::square(algo::lesser(excess, 100.F)))));
  });
}

template <class Executor>
void refit_response(Executor& executor, FixedFit fit, StripeModel model, const Mean* typical,
                    ResponseSums* sums) {
  const Workspace work = fit.work;
  // Every fourth row is plenty for two numbers.
  executor.reduce(
      {work.image.size.width, work.image.size.height / 4},
      [=] FOURCORNER_DEVICE(int x, int row) {
        const int y = 4 * row + row % 4;
        if (work.weights(x, y) == 0) return ResponseSums{};
        const float stripe = fit.stripes_in(y)[x + 1] - fit.stripes_in(y)[x];
        const float level = level_at(fit, x, y);
        // The strongest lines may be the scene's own, such as a star's spike.
        const float usual =
            static_cast<float>(typical->sum) / (static_cast<float>(typical->weight) + 1e-30F);
        const float excess = algo::square(stripe / (2 * usual + 1e-20F));
        const float weight = work.weights(x, y) / (1 + excess * excess);
        const float ss = weight * stripe * stripe;
        const float sr = weight * stripe * work.steps(x, y);
        return ResponseSums{ss, ss * level, ss * level * level, sr, sr * level};
      },
      sums);
  executor.for_each({1, 1}, [=] FOURCORNER_DEVICE(int /*x*/, int /*y*/) {
    if (sums->ss <= 0) return;
    const Response old = *fit.response;
    const double pivot = sums->ssb / sums->ss;
    const double spread = sums->ssbb / sums->ss - pivot * pivot + 1e-4;
    const double old_height = old.at_mean + old.slope * pivot;
    const double height = old_height + sums->sr / sums->ss;
    double slope = old.slope + (sums->srb - pivot * sums->sr) / (sums->ss * spread);
    // Calm parts that are all of one brightness cannot tell a gain, and a guess would hit the
    // stars.
    const double doubt = 25 / (sums->ss * spread);
    slope = model == StripeModel::gain ? algo::greater(slope, 0.0)
                                       : slope * slope * slope / (slope * slope + doubt);
    // The lines' values take up any change of size, so only the response's shape may change here.
    const double growth = (height * old_height + slope * old.slope * spread) /
                          (old_height * old_height + old.slope * old.slope * spread);
    if (growth < 0.1) return;
    *fit.response = {static_cast<float>((height - slope * pivot) / growth),
                     static_cast<float>(slope / growth)};
  });
}

template <class Executor>
void remove_fixed(Executor& executor, FixedFit fit, double* squares) {
  const Grid<float> image = fit.work.image;
  executor.reduce(
      image.size,
      [=] FOURCORNER_DEVICE(int x, int y) {
        const float value = image(x, y);
        image(x, y) = fit.response->without(value, fit.stripes_in(y)[x]);
        return std::isnan(value) ? 0.0 : algo::square(image(x, y) - value);
      },
      squares);
}

template <class Executor>
class FixedStripes {
 public:
  FixedStripes(Extent size, StripeModel model)
      : model_(model),
        lines_{Slant::max_lines(size), families},
        rows_(algo::greater(size.width, size.height)),
        table_(size, [](Extent image) {
          const Extent table = RowBands::table_size(image, fixed_band_rows);
          return Extent{table.width, table.height * families};
        }) {}

  void remove(Executor& executor, const Workspace& work, const float* strength, double* squares) {
    constexpr int rounds = 5;
    FixedFit fit{work, rows_.data(), values_.grid(), response_.data()};
    start_fit(executor, fit, model_);
    for (int round = 0; round < rounds; ++round) {
      take_fixed_steps(executor, fit);
      weigh_steps(executor, work, round, 0.03F, 0.1F);
      sum_bands(executor, fit, table_.grid(work.transposed));
      sum_families(executor, fit, table_.grid(work.transposed), sums_.grid());
      if (round > 0 && model_ != StripeModel::offset)
        refit_response(executor, fit, model_, typical_.data(), response_sums_.data());
      link_lines(executor, sums_.grid(), strength, typical_.data(), links_.grid());
      integrate(executor, links_.grid(), 100, strength, fit.values);
    }
    keep_fine(executor, values_.grid(), 18, strength, fine_values_.grid());
    fit.values = fine_values_.grid();
    remove_fixed(executor, fit, squares);
  }

  const Response* response() const { return response_.data(); }

 private:
  StripeModel model_;
  Extent lines_;
  Buffer<Executor, RowPlace> rows_;
  TurnableGrid<Executor, LineSums> table_;
  GridBuffer<Executor, LineSums> sums_{lines_};
  GridBuffer<Executor, Link> links_{lines_};
  GridBuffer<Executor, float> values_{lines_};
  GridBuffer<Executor, float> fine_values_{lines_};
  Buffer<Executor, Mean> typical_{1};
  Buffer<Executor, Response> response_{1};
  Buffer<Executor, ResponseSums> response_sums_{1};
};

}  // namespace fourcorner::filter::destripe
