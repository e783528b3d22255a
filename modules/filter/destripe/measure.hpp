#pragma once

// Measures what tells stripes from a scene's own lines. Stripes bend the profile across them alike
// from one part of a line to another, nearly everywhere, and also where an edge lies between those
// parts. They are small beside the scene, and do not make it any busier along them.

#include "filter/destripe/direction.hpp"
#include "filter/robust_range.hpp"

namespace fourcorner::filter::destripe {

inline constexpr int cell_rows = 16;
inline constexpr int group_lines = 32;
/// Bends are taken over 1, 3 and 9 pixels.
inline constexpr int scales = 3;
/// A cell is compared with a near one, a further one, and the one half a picture away.
inline constexpr int distances = 3;

/// Means along one line within one band of rows.
struct Cell {
  float vote[scales];  ///< Only the bends' signs count here, so a strong edge is one vote.
  float bend[scales];
  float level;
  float activity;  ///< This is the size of the steps along the line.
  float filled;    ///< This share of the pixels has data.
};

/// The sums for a correlation.
struct Agreement {
  float ab = 0, aa = 0, bb = 0;

  FOURCORNER_HD void add(float a, float b, float weight = 1) {
    *this = *this + Agreement{weight * a * b, weight * a * a, weight * b * b};
  }
  FOURCORNER_HD Agreement operator+(const Agreement& o) const {
    return {ab + o.ab, aa + o.aa, bb + o.bb};
  }
  FOURCORNER_HD float value() const { return ab / (std::sqrt(aa) * std::sqrt(bb) + 1e-6F); }
};

/// What groups of lines share between two parts of them, at one scale. All but `across_edges` are
/// weighted sums over the groups.
struct Shared {
  float agreement = 0;
  float strong = 0;
  float weak = 0;
  float lit = 0;  ///< Stripes that multiply leave the dark alone, so it has no say here.
  float size = 0;
  float power = 0;
  Agreement across_edges{};

  FOURCORNER_HD Shared operator+(const Shared& b) const {
    return {agreement + b.agreement,
            strong + b.strong,
            weak + b.weak,
            lit + b.lit,
            size + b.size,
            power + b.power,
            across_edges + b.across_edges};
  }
};

struct Comparison {
  Shared at[scales] = {};
  float weight = 0;
  float light = 0;
  float activity = 0;
  float texture = 0;  ///< It is high if the activity differs from line to line, as in text.
  float density = 0;  ///< It is high if all lines are bent, and low if only a few are.
  float groups = 0;

  FOURCORNER_HD Comparison operator+(const Comparison& b) const {
    return {{at[0] + b.at[0], at[1] + b.at[1], at[2] + b.at[2]},
            weight + b.weight,
            light + b.light,
            activity + b.activity,
            texture + b.texture,
            density + b.density,
            groups + b.groups};
  }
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
void fill_cells(Executor& executor, Grid<float> image, const Slant* slant, Grid<Cell> cells) {
  executor.for_each(cells.size, 8 * cell_rows, [=] FOURCORNER_DEVICE(int column, int band) {
    const RowBands bands{*slant, cell_rows};
    const Span rows = bands.rows_of(band);
    const auto start =
        static_cast<float>(column + bands.first_line(band) - slant->shift(rows.first) + 0.5);
    const Stride stride = stride_along(bands.slant.slope);
    const int last = image.size.width - 1;
    Cell sum{};
    for (int y = rows.first; y < algo::lesser(rows.end, image.size.height - stride.down); ++y) {
      const auto x =
          static_cast<int>(start - bands.slant.slope * static_cast<float>(y - rows.first));
      if (algo::lesser(x, x + stride.across) < 1 || algo::greater(x, x + stride.across) >= last)
        continue;
      const float own = image(x, y);
      const float along = std::abs(image(x + stride.across, y + stride.down) - own);
      if (std::isnan(along)) continue;
      FOURCORNER_UNROLL
      for (int i = 0, step = 1; i < scales; ++i, step *= 3) {
        const float bend = (own - image(algo::greater(x - step, 0), y)) +
                           (own - image(algo::lesser(x + step, last), y));
        sum.vote[i] += static_cast<float>(bend > 1e-6F) - static_cast<float>(bend < -1e-6F);
        // A star or a hot pixel counts no more than a full edge.
        sum.bend[i] += std::isnan(bend) ? 0 : algo::clamp(bend, -1.F, 1.F);
      }
      sum.level += algo::clamp(own, -1.F, 1.F);
      sum.activity += algo::lesser(along, 1.F);
      ++sum.filled;
    }
    const float share = 1 / algo::greater(sum.filled, 1.F);
    for (int i = 0; i < scales; ++i) {
      sum.vote[i] /= cell_rows;
      sum.bend[i] *= share;
    }
    sum.level *= share;
    sum.activity *= share;
    sum.filled /= cell_rows;
    cells(column, band) = sum;
  });
}

/// Gives each line a cell for each of its halves, which show stripes too faint for a single band.
template <class Executor>
void fill_halves(Executor& executor, Grid<Cell> cells, const Slant* slant, Grid<Cell> halves) {
  executor.for_each(halves.size, cells.size.height, [=] FOURCORNER_DEVICE(int line, int half) {
    const RowBands bands{*slant, cell_rows};
    const Span crossed = bands.crossed_by(line);
    const int middle = (crossed.first + crossed.end) / 2;
    Cell sum{};
    for (int band = half == 0 ? crossed.first : middle; band < (half == 0 ? middle : crossed.end);
         ++band) {
      const Cell cell = cells(bands.column_of(line, band), band);
      for (int i = 0; i < scales; ++i) {
        sum.vote[i] += cell.vote[i];
        sum.bend[i] += cell.filled * cell.bend[i];
      }
      sum.level += cell.filled * cell.level;
      sum.activity += cell.filled * cell.activity;
      sum.filled += cell.filled;
    }
    const float share = 1 / (sum.filled + 1e-6F);
    for (int i = 0; i < scales; ++i) {
      sum.vote[i] *= share;
      sum.bend[i] *= share;
    }
    sum.level *= share;
    sum.activity *= share;
    sum.filled *= 2 / static_cast<float>(cells.size.height);
    halves(line, half) = sum;
  });
}

/// Compares a group of lines in two places. `dark` is the darkest level.
FOURCORNER_HD Comparison compare(const Cell* a, const Cell* b, int count, float dark) {
  Comparison sums;
  Agreement votes[scales];
  float activity[2] = {};
  float sizes = 0;
  // Each line is loaded while the one before it is worked on.
  Cell next[2] = {a[0], b[0]};
  for (int line = 1; line <= count; ++line) {
    const Cell one = next[0];
    const Cell other = next[1];
    next[0] = a[algo::lesser(line, count - 1)];
    next[1] = b[algo::lesser(line, count - 1)];
    const float weight = algo::lesser(one.filled, other.filled) / group_lines;
    for (int i = 0; i < scales; ++i) {
      votes[i].add(one.vote[i], other.vote[i], weight);
      sums.at[i].across_edges.add(one.vote[i], other.vote[i],
                                  weight * std::abs(one.level - other.level));
      sums.at[i].power += weight * one.bend[i] * other.bend[i];
    }
    sums.weight += weight;
    sums.light += weight * algo::clamp(algo::lesser(one.level, other.level) - dark, 0.F, -dark);
    activity[0] += weight * one.activity;
    activity[1] += weight * other.activity;
    sums.texture += weight * one.activity * other.activity;
    sizes += weight * std::abs(one.bend[0] + other.bend[0]);
    sums.density += weight * algo::square(one.bend[0] + other.bend[0]);
  }
  const float weight = sums.weight;
  for (int i = 0; i < scales; ++i) {
    Shared& own = sums.at[i];
    const float agreement = votes[i].value();
    own.agreement = weight * agreement;
    own.strong = weight * algo::ramp(agreement, 0.4F, 0.9F);
    own.weak = weight * algo::ramp(agreement, 0.F, 0.3F);
    own.lit = sums.light * agreement;
    own.power = algo::greater(own.power, 0.F);
    own.size = std::sqrt(weight * own.power);
  }
  sums.activity = activity[0] + activity[1];
  sums.texture =
      weight *
      algo::clamp(weight * sums.texture / (activity[0] * activity[1] + 1e-20F) - 1, 0.F, 1.F);
  sums.density = sizes * sizes / (sums.density + 1e-20F);
  sums.groups = 1;
  return sums;
}

/// The last of the comparisons is that of the lines' halves.
template <class Executor>
void compare_parts(Executor& executor, Grid<Cell> cells, Grid<Cell> halves, const Slant* slant,
                   const UnitScale* scale, Comparison* comparisons) {
  const int bands = cells.size.height;
  executor.reduce_each(
      nullptr, distances + 1, {algo::ceil_div(cells.size.width, group_lines), bands},
      [=] FOURCORNER_DEVICE(int distance, int group, int band) {
        const Cell* one = halves.row(0);
        const Cell* other = halves.row(1);
        // The halves have more lines than a band, and so take the first few rows of threads.
        Span lines{0, halves.size.width};
        if (distance == distances) {
          group += band * algo::ceil_div(cells.size.width, group_lines);
        } else {
          const int apart = algo::lesser(distance == 0 ? 2 : distance == 1 ? 6 : bands, bands / 2);
          if (band + apart >= bands) return Comparison{};
          const RowBands table{*slant, cell_rows};
          const int lean = table.first_line(band) - table.first_line(band + apart);
          one = cells.row(band);
          other = cells.row(band + apart) + lean;
          lines = {-lean, cells.size.width - algo::greater(lean, 0)};
        }
        const int first = algo::greater(group * group_lines, lines.first);
        const int end = algo::lesser((group + 1) * group_lines, lines.end);
        return first < end ? compare(one + first, other + first, end - first, scale->low)
                           : Comparison{};
      },
      comparisons);
}

/// The numbers that the decision is made from.
struct Evidence {
  static constexpr int count = 8 + (distances + 1) * (3 + 7 * scales);
  float values[count];
};

FOURCORNER_HD Evidence evidence_of(const Comparison* comparisons, const Direction& direction) {
  Evidence evidence;
  float* next = evidence.values;
  const auto log_of = [](float value) { return std::log(value + 1e-4F); };
  const Extent image = direction.slant.image;
  *next++ = 1 / std::sqrt(static_cast<float>(image.width));
  *next++ = 1 / std::sqrt(static_cast<float>(image.height));
  *next++ = direction.slant.slope == 0 ? 1 : 0;
  *next++ = 1 / (1 + algo::square(direction.slant.slope / 0.02F));
  *next++ = log_of(direction.over_all);
  *next++ = log_of(direction.over_near);
  *next++ = comparisons[0].weight / (comparisons[0].groups + 1e-6F);
  *next++ = log_of(comparisons[0].activity / (comparisons[0].weight + 1e-6F));
  for (const Comparison* each = comparisons; each <= comparisons + distances; ++each) {
    const float share = 1 / (each->weight + 1e-6F);
    *next++ = each->texture * share;
    *next++ = each->density * share;
    *next++ = log_of(each->light * share);
    for (const Shared& own : each->at) {
      *next++ = own.agreement * share;
      *next++ = own.strong * share;
      *next++ = own.weak * share;
      *next++ = own.lit / (each->light + 1e-6F);
      *next++ = own.across_edges.value();
      *next++ = log_of(own.size * share);
      *next++ = own.size * share / (std::sqrt(own.power * share) + 1e-9F);
    }
  }
  return evidence;
}

template <class Executor>
class Measure {
 public:
  explicit Measure(Extent size) : halves_({Slant::max_lines(size), 2}) {}

  /// The number of floats that `along` borrows. It is less than the image's unless that is tiny.
  static std::size_t scratch_for(Extent size) {
    return algo::greater(RowBands::table_size(size, cell_rows).area(),
                         RowBands::table_size(turned(size, true), cell_rows).area()) *
           (sizeof(Cell) / sizeof(float));
  }

  /// The result is for `evidence_of`, and lasts until the next call.
  const Comparison* along(Executor& executor, Grid<float> image, void* scratch, const Slant* slant,
                          const UnitScale* scale) {
    const Grid<Cell> cells{static_cast<Cell*>(scratch),
                           RowBands::table_size(image.size, cell_rows)};
    fill_cells(executor, image, slant, cells);
    fill_halves(executor, cells, slant, halves_.grid());
    compare_parts(executor, cells, halves_.grid(), slant, scale, comparisons_.data());
    return comparisons_.data();
  }

 private:
  GridBuffer<Executor, Cell> halves_;
  Buffer<Executor, Comparison> comparisons_{distances + 1};
};

}  // namespace fourcorner::filter::destripe
