#pragma once

// The covered cells form patches, each of one screen.

#include "algo/atomics.hpp"
#include "filter/descreen/cover.hpp"

namespace fourcorner::filter::descreen {

/// A smaller patch is a speck.
inline constexpr int min_cells = 36;

struct Cells {
  Grid<float> cover;
  Grid<int> sources;  ///< Each cell's tile.
  Grid<int> labels;   ///< The first cell of its patch, or -1.
  const TileScreen* tiles;

  FOURCORNER_HD const TileScreen& screen(int column, int row) const {
    return tiles[sources(column, row)];
  }
};

/// The first cell of a patch gathers these. The near sides are negated, so that all four can rise.
struct Outline {
  int cells;
  int sides[4];
  int index;  ///< This is its place in the list, or -1 for a speck.
};

/// Sums over a sample of a patch's cells.
struct Patch {
  float count = 0;
  float with_several_inks = 0;
  float frequency = 0;
  float share = 0;  ///< The highest.
  float between = 0;
  float sharpness = 0;
  float lettering = 0;
  float greys = 0;       ///< So many samples have three different values in a row.
  float best_score = 0;  ///< The tile that shows the most inks most clearly speaks for the patch.
  int best_tile = 0;

  FOURCORNER_HD Patch operator+(const Patch& b) const {
    const bool is_better =
        b.best_score > best_score || (b.best_score == best_score && b.best_tile < best_tile);
    return {count + b.count,
            with_several_inks + b.with_several_inks,
            frequency + b.frequency,
            algo::greater(share, b.share),
            between + b.between,
            sharpness + b.sharpness,
            lettering + b.lettering,
            greys + b.greys,
            is_better ? b.best_score : best_score,
            is_better ? b.best_tile : best_tile};
  }
};

/// It has room for as many patches as the cells can make.
struct PatchList {
  int* count;
  int capacity;
  int* firsts;  ///< Their labels, which rise.
  Patch* patches;
  Grid<Outline> outlines;

  FOURCORNER_HD const Outline& outline(int index) const { return outlines.data[firsts[index]]; }
};

FOURCORNER_HD bool lies_along(Lattice p, Lattice q) {
  return algo::lesser(std::abs(p.fx * q.fy - p.fy * q.fx), std::abs(p.fx * q.fx + p.fy * q.fy)) <
         0.1F * algo::square(p.frequency());
}

FOURCORNER_HD bool share_a_lattice(const TileScreen& a, const TileScreen& b) {
  const float frequency = a.lattices[0].frequency();
  if (std::abs(frequency - b.lattices[0].frequency()) > 0.15F * frequency) return false;
  // Which inks show changes with the colour.
  return a.inks > 1 || b.inks > 1 || lies_along(a.lattices[0], b.lattices[0]);
}

/// Passes the least label on through the joined cells of each row or column, there and back.
template <class Executor>
void sweep_labels(Executor& executor, Cells cells, bool down) {
  const Extent size = cells.labels.size;
  const int length = down ? size.height : size.width;
  const std::ptrdiff_t stride = down ? size.width : 1;
  executor.for_each({down ? size.width : size.height, 1}, [=] FOURCORNER_DEVICE(int line,
                                                                                int /*y*/) {
    const std::ptrdiff_t first = down ? line : std::ptrdiff_t{line} * size.width;
    for (int pass = 0; pass < 2; ++pass) {
      int label = -1;
      int source = -1;
      const auto place = [&](int i) { return first + stride * (pass == 0 ? i : length - 1 - i); };
      // A GPU loads a batch at once only if no store lies between the loads.
      constexpr int batch = 16;
      for (int start = 0; start < length; start += batch) {
        int labels[batch];
        int sources[batch];
        FOURCORNER_UNROLL
        for (int i = 0; i < batch; ++i) {
          const std::ptrdiff_t at = place(algo::lesser(start + i, length - 1));
          labels[i] = start + i < length ? cells.labels.data[at] : -1;
          sources[i] = cells.sources.data[at];
        }
        FOURCORNER_UNROLL
        for (int i = 0; i < batch; ++i) {
          const bool joins = label >= 0 && label < labels[i] &&
                             (source == sources[i] ||
                              share_a_lattice(cells.tiles[source], cells.tiles[sources[i]]));
          if (joins) cells.labels.data[place(start + i)] = label;
          if (!joins) label = labels[i];
          source = sources[i];
        }
      }
    }
  });
}

/// Follows each label to one that is its own cell's, and adds the cell to that patch's outline.
template <class Executor>
void follow_labels(Executor& executor, Grid<int> labels, Grid<int> followed,
                   Grid<Outline> outlines) {
  fill(executor, outlines, Outline{0, {INT32_MIN, INT32_MIN, 0, 0}, -1});
  executor.for_each(labels.size, [=] FOURCORNER_DEVICE(int column, int row) {
    int label = labels(column, row);
    while (label >= 0 && labels.data[label] != label) label = labels.data[label];
    followed(column, row) = label;
    // The first cell of a run speaks for it, since all the cells of a page would queue up.
    constexpr int longest = 32;
    const int own = labels(column, row);
    if (own < 0 || (column % longest != 0 && labels(column - 1, row) == own)) return;
    int end = column + 1;
    while (end % longest != 0 && end < labels.size.width && labels(end, row) == own) ++end;
    Outline& outline = outlines.data[label];
    algo::add_to(outline.cells, end - column);
    const int sides[] = {-column, -row, end, row + 1};
    for (int i = 0; i < 4; ++i) algo::raise_to(outline.sides[i], sides[i]);
  });
}

template <class Executor>
void start_labels(Executor& executor, Cells cells) {
  executor.for_each(cells.labels.size, [=] FOURCORNER_DEVICE(int column, int row) {
    const bool is_covered = cells.cover(column, row) > 0 && cells.sources(column, row) >= 0;
    cells.labels(column, row) = is_covered ? row * cells.labels.size.width + column : -1;
  });
}

/// Listing by counts rather than atomics keeps the order the same on every run.
template <class Executor>
void list_patches(Executor& executor, int* row_counts, PatchList list) {
  const Extent size = list.outlines.size;
  executor.reduce_each(
      nullptr, size.height, {size.width, 1},
      [=] FOURCORNER_DEVICE(int row, int column, int /*y*/) {
        return list.outlines(column, row).cells >= min_cells ? 1 : 0;
      },
      row_counts);
  executor.for_each({1, size.height}, [=] FOURCORNER_DEVICE(int /*x*/, int row) {
    if (row_counts[row] == 0 && row + 1 < size.height) return;
    int place = 0;
    for (int above = 0; above < row; ++above) place += row_counts[above];
    const int end = place + row_counts[row];
    for (int cell = row * size.width; place < end; ++cell) {
      if (list.outlines.data[cell].cells < min_cells) continue;
      list.outlines.data[cell].index = place;
      list.firsts[place++] = cell;
    }
    if (row + 1 == size.height) *list.count = end;
  });
}

template <class Executor>
void sample_patches(Executor& executor, Grid<float> image, Cells cells, PatchList list) {
  constexpr int side = 32;
  executor.reduce_each(
      list.count, list.capacity, {side * side, 1},
      [=] FOURCORNER_DEVICE(int index, int sample, int /*y*/) {
        const int* const sides = list.outline(index).sides;
        const int column = (sides[2] + sides[0]) * (sample % side) / side - sides[0];
        const int row = (sides[3] + sides[1]) * (sample / side) / side - sides[1];
        if (cells.labels(column, row) != list.firsts[index]) return Patch{};
        const TileScreen& screen = cells.screen(column, row);
        const float* const at =
            &image(algo::lesser(column * cell_side, image.size.width - 3), row * cell_side);
        return Patch{1,
                     screen.inks > 1 ? 1.F : 0.F,
                     screen.lattices[0].frequency(),
                     screen.share,
                     screen.between / (screen.between + 1),
                     screen.sharpness,
                     screen.lettering,
                     at[0] != at[1] && at[1] != at[2] && at[0] != at[2] ? 1.F : 0.F,
                     static_cast<float>(screen.inks) + screen.amplitude,
                     cells.sources(column, row)};
      },
      list.patches);
}

}  // namespace fourcorner::filter::descreen
